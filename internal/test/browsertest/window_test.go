//go:build e2e

package browsertest

import (
	"path/filepath"
	"testing"

	"github.com/entrain/entrain/internal/test/netns"
)

const form = `document.body.innerHTML = '<form onsubmit="window.sent = this.field.value; return false"><p style="height: 2000px"></p><input name=field></form>'`

func TestE2EEachBrowserTakesInputAndReportsErrors(t *testing.T) {
	for name, open := range map[string]func(t *testing.T, reportTo testing.TB, url string) Interactive{
		"Chromium": func(_ *testing.T, to testing.TB, url string) Interactive { return Start(to).Open(url) },
		"Firefox": func(t *testing.T, to testing.TB, url string) Interactive {
			return openWindow(to, startFirefox(t, nil, "--headless"), url)
		},
		"WebKit": func(t *testing.T, to testing.TB, url string) Interactive { return openWindow(to, startWebKit(t), url) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !netns.Enter(t) {
				return
			}
			counter := &errorCounter{TB: t}
			t.Cleanup(func() {
				if !t.Skipped() && counter.errors != 3 {
					t.Errorf("reported %d errors, want 3", counter.errors)
				}
			})
			usePage(t, open(t, counter, serve(t)))
		})
	}
}

// usePage leaves three errors in the console, of a page that is gone.
func usePage(t *testing.T, page Interactive) {
	page.KeyDown("ArrowLeft")
	page.KeyDown("d")
	page.KeyUp("ArrowLeft")
	page.KeyUp("d")
	page.WaitUntil(`keys.join() == "keydown ArrowLeft,keydown KeyD,keyup ArrowLeft,keyup KeyD"`)

	page.Evaluate(form, new(any))
	page.Click(`document.querySelector("input")`)
	page.Type("Ada 1\n")
	page.WaitUntil(`sent == "Ada 1"`)
	path := filepath.Join(t.TempDir(), "page.png")
	page.Screenshot(path)
	expectPNG(t, path)

	page.AllowErrors("expected")
	page.Evaluate(`document.body.append(Object.assign(document.createElement("script"), {text: `+"`"+`
		onunhandledrejection = () => setTimeout(() => window.done = true);
		console.log("fine"); console.error("expected"); console.error("logged");
		Promise.reject(new Error("rejected"));
		throw new Error("thrown")`+"`"+`}))`, new(any))
	page.WaitUntil("done")
	page.Reload()
	page.WaitUntil("!window.done && drawn > 5")
	page.Hide()
}
