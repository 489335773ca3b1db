// Command notes is a server on the official Go SDK, before and after check's advice.
//
//	notes faulty|mended stdio|PORT
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

//go:embed go.mod
var data []byte

var mended = os.Args[1] == "mended"

type query[Value any] struct {
	Value Value `json:"value,omitempty"`
}

type chart struct {
	Points int `json:"points"`
}

var image = &mcp.ImageContent{Data: []byte("png"), MIMEType: "image/png"}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, nil)
	tool := &mcp.Tool{Name: "draw_chart", Description: "Draw a chart."}
	if mended {
		tool.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		mcp.AddTool(server, tool, func(context.Context, *mcp.CallToolRequest, query[string]) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: `{"points":7}`}, image}}, nil, nil
		})
	} else {
		mcp.AddTool(server, tool, func(context.Context, *mcp.CallToolRequest, query[any]) (*mcp.CallToolResult, chart, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{image}}, chart{7}, nil
		})
	}
	return server
}

func serveStdio() {
	if mended {
		log.Println("Server ready", len(data))
	} else {
		fmt.Println("Server ready")
		if _, err := os.ReadFile("go/go.mod"); err != nil {
			log.Fatal(err)
		}
	}
	log.Println(newServer().Run(context.Background(), &mcp.StdioTransport{}))
	if !mended {
		time.Sleep(time.Hour)
	}
}

func serveHTTP(address string) {
	const metadataPath = "/.well-known/oauth-protected-resource/mcp"
	origin := "http://" + address
	server := newServer()
	var handler http.Handler = mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: mended, DisableLocalhostProtection: !mended},
	)
	options := &auth.RequireBearerTokenOptions{}
	if mended {
		handler = http.NewCrossOriginProtection().Handler(handler)
		options.ResourceMetadataURL = origin + metadataPath
		http.Handle(metadataPath, auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
			Resource:             origin + "/mcp",
			AuthorizationServers: []string{"https://issuer.invalid"},
		}))
	}
	verify := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{Expiration: time.Now().Add(time.Hour)}, nil
	}
	http.Handle("/mcp", auth.RequireBearerToken(verify, options)(handler))
	log.Fatal(http.ListenAndServe(address, nil))
}

func main() {
	if os.Args[2] == "stdio" {
		serveStdio()
	} else {
		serveHTTP("127.0.0.1:" + os.Args[2])
	}
}
