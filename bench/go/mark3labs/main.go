// The same tool on mark3labs/mcp-go, with no guards.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type input struct {
	Name string `json:"name" jsonschema:"Who to greet"`
}

type output struct {
	Greeting string `json:"greeting"`
}

func main() {
	s := server.NewMCPServer("mark3labs", "1")
	tool := mcp.NewTool("hello", mcp.WithDescription("Greet someone by name."), mcp.WithInputSchema[input](), mcp.WithOutputSchema[output]())
	s.AddTool(tool, mcp.NewStructuredToolHandler(func(_ context.Context, _ mcp.CallToolRequest, in input) (output, error) {
		return output{"Hello, " + in.Name + "!"}, nil
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintf(os.Stderr, "{\"msg\":\"listening\",\"port\":%d}\n", listener.Addr().(*net.TCPAddr).Port)
	log.Fatal(http.Serve(listener, server.NewStreamableHTTPServer(s, server.WithStateLess(true))))
}
