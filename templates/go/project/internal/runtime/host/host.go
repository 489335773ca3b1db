// Package host runs a server as a process: its command line, settings, log, store and signals.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"example.com/server/internal/runtime/jsonv"
	"example.com/server/internal/runtime/kit"
	"example.com/server/internal/runtime/settings"
	"example.com/server/internal/runtime/store"
)

// Stdout is the process's real standard output, which carries the protocol over stdio. Whatever
// else is printed goes to standard error.
var Stdout = os.Stdout

func init() { os.Stdout = os.Stderr }

// A Transport checks its settings, and returns the function that serves until its context ends.
type Transport func(settings.Values) (func(context.Context, *kit.Engine) error, error)

// A Project is what main knows. Config is the author's settings.
type Project[Config any] struct {
	Name       string
	ID         string
	Transports map[string]Transport
	Stores     map[string]store.Opener // By the scheme of their URLs. "memory" is always there.
	Defaults   []map[string]string     // For settings that are not given. The later ones win.
	New        func(context.Context, Config) (kit.Server, error)
}

// Main serves the transport that the command line names, and exits if that fails.
func Main[Config any](p Project[Config]) {
	names := slices.Sorted(maps.Keys(p.Transports))
	usage := fmt.Sprintf("Usage: %s [%s]\nSettings come from the environment and .env.", filepath.Base(os.Args[0]), strings.Join(names, "|"))
	transport := names[len(names)-1] // That is stdio, in a project that has both.
	if args := os.Args[1:]; slices.ContainsFunc(args, func(arg string) bool { return arg == "-h" || arg == "--help" }) {
		fmt.Fprintln(Stdout, usage)
		return
	} else if slices.Contains(args, "--describe") {
		describe(settings.Declared(new(Config)))
		return
	} else if slices.Equal(args, []string{"healthcheck"}) {
		os.Exit(healthcheck())
	} else if len(args) == 1 && p.Transports[args[0]] != nil {
		transport = args[0]
	} else if len(args) > 0 {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}

	// The SDK allocates a lot for each request and keeps little. With Go's default, a heap this
	// small would be collected every few dozen calls.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	signal.Ignore(syscall.SIGPIPE) // A client that has closed our stderr must not end a write.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if err := p.run(ctx, transport); err != nil {
		fmt.Fprintln(newMask(os.Stderr, settings.FromEnvironment()), err)
		os.Exit(1)
	}
}

// describe prints the author's settings, so that mcp-gen register knows which are needed and secret.
func describe(declared map[string]bool) {
	described := []any{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		described = append(described, map[string]any{
			"name": name, "type": "string", "required": declared[name], "secret": secretName.MatchString(name),
		})
	}
	fmt.Fprintf(Stdout, "%s\n", jsonv.Encode(map[string]any{"settings": described}))
}

// healthcheck returns the exit code of a container's probe. Its image has no shell and no curl.
func healthcheck() int {
	response, err := http.Get("http://127.0.0.1:" + cmp.Or(os.Getenv("PORT"), "3000") + "/healthz")
	if err != nil || response.StatusCode != http.StatusOK {
		return 1
	}
	return 0
}

var validNamespace = regexp.MustCompile(`^[a-z][a-z0-9-]{0,62}$`)

func (p Project[Config]) run(ctx context.Context, transport string) error {
	root := projectRoot()
	if err := settings.LoadFile(filepath.Join(root, ".env")); err != nil {
		return err
	}
	values := settings.FromEnvironment(p.Defaults...)
	ours := kit.Settings{Namespace: p.Name}
	var config Config
	serve, err := p.Transports[transport](values)
	if err = errors.Join(values.Parse(&ours), err, values.Parse(&config)); !validNamespace.MatchString(ours.Namespace) {
		err = errors.Join(err, errors.New("MCP_STORE_NAMESPACE: must be a lower-case letter and up to 62 of a-z, 0-9 and -"))
	}
	if err != nil {
		return fmt.Errorf("correct these settings, in .env or the environment:\n%w", err)
	}
	log, flush := newLogger(os.Stderr, ours.LogLevel, values)
	defer flush()
	slog.SetDefault(log)

	backend, err := p.openStore(ctx, ours, root)
	if err != nil {
		return fmt.Errorf("cannot use the store that MCP_STORE_URL names: %w", err)
	}
	defer backend.Close()
	go store.KeepPurging(ctx, backend, log)

	// The author's services outlive the signal, since calls are still being finished after it.
	server, err := p.New(context.WithoutCancel(ctx), config)
	if err != nil {
		return err
	}
	identity := identityOf(p.ID, transport, ours.StoreURL, slices.Collect(maps.Keys(settings.Declared(new(Config)))))
	engine, err := kit.NewEngine(kit.Host{Name: p.Name, Settings: ours, Store: backend, Log: log, Identity: identity}, server)
	if err == nil {
		err = serve(ctx, engine)
	}
	if server.Close != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}

func (p Project[Config]) openStore(ctx context.Context, s kit.Settings, root string) (store.Backend, error) {
	scheme, _, hasScheme := strings.Cut(strings.ToLower(s.StoreURL), ":")
	open := p.Stores[scheme]
	if scheme == "memory" {
		return store.NewMemory(), nil
	} else if open == nil || !hasScheme {
		schemes := append(slices.Sorted(maps.Keys(p.Stores)), "memory")
		return nil, fmt.Errorf("this server takes %s: URLs. For another store, run mcp-gen upgrade --store", strings.Join(schemes, ": and "))
	}
	ctx, cancel := context.WithTimeout(ctx, store.StartupTimeout)
	defer cancel()
	return open(ctx, store.Options{URL: s.StoreURL, Namespace: s.Namespace, ProjectID: p.ID, Root: root, AllowLoss: s.AllowLoss, PoolSize: s.PoolSize})
}

// projectRoot returns the folder of .env and of relative store paths. It is never the working
// directory, since clients start a server anywhere, and that folder's .env is someone else's.
func projectRoot() string {
	binary, _ := os.Executable()
	beside := filepath.Dir(binary)
	candidates := []string{beside, filepath.Dir(beside)}
	// Under "go run" the binary lies in a cache, but it knows where its source is.
	if _, source, _, _ := runtime.Caller(0); filepath.IsAbs(source) {
		candidates = append(candidates, filepath.Join(source, "../../../.."))
	}
	for _, folder := range candidates {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	return beside
}

func identityOf(projectID, transport, storeURL string, declared []string) kit.Identity {
	isMemory := strings.HasPrefix(strings.ToLower(storeURL), "memory")
	// Servers on a store that was chosen for them may be replicas, whose settings differ in a deploy.
	id := kit.Identity{ProjectID: projectID, Personal: transport == "stdio" || isMemory || strings.EqualFold(storeURL, "sqlite:")}
	if isMemory {
		host, _ := os.Hostname()
		home, _ := os.UserHomeDir()
		id.Machine = host + " " + home
	}
	if id.Personal {
		workingDir, _ := os.Getwd()
		id.Configuration = configurationOf(declared, os.Getenv, workingDir)
	}
	return id
}

// configurationOf counts only what was given, so that a new default changes nothing.
func configurationOf(declared []string, getenv func(string) string, workingDir string) string {
	given := map[string]any{}
	for _, name := range declared {
		// "./notes" is another folder for each client that starts the server somewhere else.
		if value := getenv(name); settings.IsRelativePath(name, value) {
			given[name] = filepath.Join(workingDir, value)
		} else if value != "" {
			given[name] = value
		}
	}
	if len(given) == 0 {
		return ""
	}
	return jsonv.Digest(given)
}
