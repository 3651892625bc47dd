package browsertest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/entrain/entrain/internal/test/netns"
)

// OpenFirefox loads url in the Firefox named by $FIREFOX or found on PATH, headless. Call it inside
// [netns.Enter], where Firefox's own traffic goes nowhere. Its WebRTC reaches [netns.Addr], and not loopback.
func OpenFirefox(t *testing.T, url string) *Window {
	t.Helper()
	return openWindow(t, startFirefox(t, nil, "--headless"), url)
}

// OpenFirefoxOnX is [OpenFirefox] in a window of some size on an X server of its own, which Firefox needs for WebGL.
func OpenFirefoxOnX(t *testing.T, url string, width, height int) *Window {
	t.Helper()
	return openWindow(t, startFirefox(t, startX(t), "--width", strconv.Itoa(width), "--height", strconv.Itoa(height)), url)
}

// A firefox is a driver that speaks WebDriver BiDi.
type firefox struct {
	t    testing.TB
	page string // its browsing context

	mu     sync.Mutex // one command at a time
	socket *websocket.Conn
	lastID int
	logged []string // the page's errors
}

func startFirefox(t *testing.T, env []string, flags ...string) *firefox {
	t.Helper()
	netns.Run(t, "ip", "route", "replace", "default", "dev", "eth0") // WebRTC uses only this route's card
	program, profile := find(t, "FIREFOX", "firefox-esr", "firefox"), t.TempDir()
	flags = append(flags, "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	agent := startProcess(t, append(env, "HOME="+profile), program, flags...).await(`ws://\S+`)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, agent+"/session", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatalf("connecting to Firefox: %v", err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	f := &firefox{t: t, socket: socket}
	f.must("session.new", object{"capabilities": object{}})
	f.page = f.must("browsingContext.create", object{"type": "tab"}).Context
	f.must("session.subscribe", object{"events": []string{"log.entryAdded"}, "contexts": []string{f.page}})
	return f
}

// A result holds whichever of its fields a command gives.
type result struct {
	Context, Data    string
	Result           struct{ Value string }
	ExceptionDetails *struct{ Text string }
}

// command also takes the log entries that come before its reply.
func (f *firefox) command(method string, params object) (result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	f.lastID++
	if err := wsjson.Write(ctx, f.socket, object{"id": f.lastID, "method": method, "params": params}); err != nil {
		return result{}, err
	}
	for {
		var m struct {
			Type, Error, Message string
			Result               result
			Params               struct{ Level, Text string }
		}
		switch err := wsjson.Read(ctx, f.socket, &m); {
		case err != nil:
			return result{}, err
		case m.Type == "error":
			return result{}, fmt.Errorf("%s: %s", m.Error, m.Message)
		case m.Type == "success":
			return m.Result, nil
		case m.Params.Level == "error":
			f.logged = append(f.logged, m.Params.Text)
		}
	}
}

func (f *firefox) must(method string, params object) result {
	f.t.Helper()
	r, err := f.command(method, params)
	if err != nil {
		f.t.Fatalf("Firefox: %s: %v", method, err)
	}
	return r
}

func (*firefox) String() string { return "Firefox" }

func (f *firefox) navigate(url string) {
	f.must("browsingContext.navigate", object{"context": f.page, "url": url, "wait": "complete"})
}

func (f *firefox) reload() {
	f.must("browsingContext.reload", object{"context": f.page, "wait": "complete"})
}

func (f *firefox) evaluate(expression string) (string, error) {
	r, err := f.command("script.evaluate", object{"expression": expression, "target": object{"context": f.page}, "awaitPromise": true})
	if r.ExceptionDetails != nil {
		err = errors.New(r.ExceptionDetails.Text)
	}
	return r.Result.Value, err
}

func (f *firefox) perform(source object) {
	f.must("input.performActions", object{"context": f.page, "actions": []object{source}})
}

func (f *firefox) screenshot() string {
	return f.must("browsingContext.captureScreenshot", object{"context": f.page}).Data
}

// hide puts another tab in front of the page.
func (f *firefox) hide() { f.must("browsingContext.create", object{"type": "tab"}) }

func (f *firefox) errors() []string {
	_, _ = f.evaluate(`""`) // for the entries that have come since the last command
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.logged
}
