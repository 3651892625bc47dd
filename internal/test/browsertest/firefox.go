package browsertest

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/entrain/entrain/internal/test/netns"
)

// A Firefox is one page in a headless Firefox, which it drives by WebDriver BiDi.
// Its console is not watched.
type Firefox struct {
	t    testing.TB
	page string // its browsing context

	mu     sync.Mutex // one command at a time
	socket *websocket.Conn
	lastID int
}

// OpenFirefox loads url in the Firefox named by $FIREFOX or found on PATH, which ends with
// the test. Call it inside [netns.Enter], where Firefox's own traffic goes nowhere. Its
// WebRTC reaches [netns.Addr], and not loopback.
func OpenFirefox(t *testing.T, url string) *Firefox {
	t.Helper()
	netns.Run(t, "ip", "route", "add", "default", "dev", "eth0") // WebRTC uses only this route's card
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, launchFirefox(t)+"/session", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatalf("connecting to Firefox: %v", err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	f := &Firefox{t: t, socket: socket}
	f.command("session.new", object{"capabilities": object{}})
	f.page = f.command("browsingContext.create", object{"type": "tab"}).Context
	f.command("browsingContext.navigate", object{"context": f.page, "url": url, "wait": "complete"})
	return f
}

// launchFirefox returns the address of a new Firefox's remote agent.
func launchFirefox(t testing.TB) string {
	t.Helper()
	program, profile := find(t, "FIREFOX", "firefox-esr", "firefox"), t.TempDir()
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	log, stderr := io.Pipe()
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "HOME="+profile), stderr, 10*time.Second
	defer time.AfterFunc(patience, stop).Stop()
	if err := cmd.Start(); err != nil {
		t.Fatalf("starting Firefox: %v", err)
	}
	var ended sync.WaitGroup
	ended.Go(func() { stderr.CloseWithError(cmd.Wait()) })
	t.Cleanup(ended.Wait)
	t.Cleanup(stop)
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			go io.Copy(io.Discard, log) //nolint:errcheck // it ends with Firefox
			return address
		}
		said = append(said, lines.Text())
	}
	t.Fatalf("Firefox did not start:\n%s", strings.Join(said, "\n"))
	return ""
}

type object = map[string]any

// A result holds whichever of its fields a command gives.
type result struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails *struct{ Text string }
}

func (f *Firefox) command(method string, params object) result {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	f.lastID++
	var reply struct {
		Error, Message string
		Result         result
	}
	err := wsjson.Write(ctx, f.socket, object{"id": f.lastID, "method": method, "params": params})
	if err == nil {
		err = wsjson.Read(ctx, f.socket, &reply) // no event has been asked for
	}
	if err != nil || reply.Error != "" {
		f.t.Fatalf("%s: %v %s %s", method, err, reply.Error, reply.Message)
	}
	return reply.Result
}

// Evaluate implements [Scripted].
func (f *Firefox) Evaluate(expression string, into any) {
	f.t.Helper()
	r := f.command("script.evaluate", object{"expression": asJSON(expression), "target": object{"context": f.page}, "awaitPromise": true})
	if r.ExceptionDetails != nil {
		f.t.Fatalf("%s: %s", expression, r.ExceptionDetails.Text)
	}
	decode(f.t, r.Result.Value, into)
}

// Hide puts another tab in front of the page.
func (f *Firefox) Hide() {
	f.t.Helper()
	f.command("browsingContext.create", object{"type": "tab"})
	f.WaitUntil("document.hidden")
}

// WaitUntil waits for a JavaScript expression to be truthy.
func (f *Firefox) WaitUntil(expression string) {
	f.t.Helper()
	f.Evaluate("new Promise(done => setInterval(() => ("+expression+") && done(), 25))", new(any))
}
