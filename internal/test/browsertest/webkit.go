package browsertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"
)

// webKitPort is the driver's. It is free, since the network is the test's own.
const webKitPort = "4444"

// OpenWebKit loads url in WebKitGTK's MiniBrowser, on an X server of its own. It needs Xvfb and WebKitWebDriver,
// on PATH or in $XVFB and $WEBKITWEBDRIVER. Call it at most once, inside [netns.Enter], where WebKit's own
// traffic goes nowhere. This WebKit has no WebRTC, and the errors that a page has before its load event are not seen.
func OpenWebKit(t *testing.T, url string) *Window {
	t.Helper()
	return openWindow(t, startWebKit(t), url)
}

// A webKit is a driver that speaks W3C WebDriver. That has no log, so a script in the page notes its errors.
type webKit struct {
	t       testing.TB
	url     string // of the session, once there is one
	process *process

	mu     sync.Mutex
	logged []string
}

func startWebKit(t *testing.T) *webKit {
	t.Helper()
	program := find(t, "WEBKITWEBDRIVER", "WebKitWebDriver")
	env := append(startX(t), "HOME="+t.TempDir(), "GIO_USE_PROXY_RESOLVER=dummy", "WEBKIT_DISABLE_COMPOSITING_MODE=1") // OpenGL in software is slower than none
	w := &webKit{t: t, url: "http://127.0.0.1:" + webKitPort, process: startProcess(t, env, program, "--port="+webKitPort)}
	for end := time.Now().Add(patience); w.command(http.MethodGet, "/status", nil, new(any)) != nil && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	var session struct{ SessionID string }
	w.must(http.MethodPost, "/session", object{"capabilities": object{"alwaysMatch": object{"timeouts": object{"script": patience.Milliseconds()}}}}, &session)
	w.url += "/session/" + session.SessionID
	t.Cleanup(func() { _ = w.command(http.MethodDelete, "", nil, new(any)) }) // failing that, the browser ends with its X server
	return w
}

func (w *webKit) command(method, path string, params object, into any) error {
	var body []byte
	if params != nil {
		body, _ = json.Marshal(params) // they are plain data
	}
	request, err := http.NewRequest(method, w.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	answer, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(answer.Body).Decode(&reply); err != nil {
		return err
	}
	if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", answer.Status, reply.Value)
	}
	return json.Unmarshal(reply.Value, into)
}

func (w *webKit) must(method, path string, params object, into any) {
	w.t.Helper()
	if err := w.command(method, path, params, into); err != nil {
		w.t.Fatalf("WebKit: %s: %v\n%s", path, err, w.process)
	}
}

func (w *webKit) post(path string, params object) { w.must(http.MethodPost, path, params, new(any)) }

func (*webKit) String() string { return "WebKit" }

func (w *webKit) navigate(url string) { w.load("/url", object{"url": url}) }

func (w *webKit) reload() { w.load("/refresh", object{}) }

func (w *webKit) load(path string, params object) {
	w.watch()
	w.post(path, params)
	w.watch()
}

// watching begins a script, and gives it the errors that the page has had since it first ran there.
const watching = `
	if (!window.browsertestErrors) {
		const errors = window.browsertestErrors = [], log = console.error;
		addEventListener("error", e => errors.push(e.message));
		addEventListener("unhandledrejection", e => errors.push(String(e.reason)));
		console.error = (...parts) => { errors.push(parts.join(" ")); log(...parts) };
	}`

// watch takes the page's errors so far, and makes sure that its next ones are noted.
func (w *webKit) watch() { _, _ = w.evaluate(`""`) } // the next command reports a browser that is gone

func (w *webKit) evaluate(expression string) (string, error) {
	var reply struct {
		Text   string
		Errors []string
	}
	script := watching + "return Promise.resolve(" + expression + ").then(text => ({text, errors: browsertestErrors.splice(0)}))"
	err := w.command(http.MethodPost, "/execute/sync", object{"script": script, "args": []any{}}, &reply)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.logged = append(w.logged, reply.Errors...)
	return reply.Text, err
}

func (w *webKit) perform(source object) { w.post("/actions", object{"actions": []object{source}}) }

func (w *webKit) screenshot() (file string) {
	w.must(http.MethodGet, "/screenshot", nil, &file)
	return file
}

func (w *webKit) hide() { w.post("/window/minimize", object{}) }

func (w *webKit) errors() []string {
	w.watch()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.logged
}
