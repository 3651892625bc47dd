//go:build e2e && unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/test/browsertest"
)

// npmTool returns the path of a program that npm ci has installed in the checkout.
func npmTool(t testing.TB, name string) string {
	return filepath.Join(checkoutShell(t).dir, "node_modules", ".bin", name)
}

// newTypeScriptGame is newGame with --client ts. Its npm lends the checkout's packages, so nothing is downloaded.
func newTypeScriptGame(t testing.TB) (game shell, entrain string) {
	game, entrain = newGame(t, "--client", "ts")
	bin := game.in(t.TempDir())
	bin.write("npm", "#!/bin/sh\n[ \"$1\" = install ] && mkdir node_modules && ln -s \"$PACKAGES\"/* node_modules\n")
	bin.run("chmod", "+x", "npm")
	return game.with("PATH="+bin.dir+":"+os.Getenv("PATH"), "PACKAGES="+filepath.Join(checkoutShell(t).dir, "node_modules")), entrain
}

// panelFigure is JavaScript for the number that heads a chart of the network panel.
func panelFigure(title string) string {
	return fmt.Sprintf(`parseFloat([...document.querySelectorAll(".entrain-panel .chart")].find(c => c.firstChild.textContent == %q).children[1].textContent)`, title)
}

func TestE2ETypeScriptGame(t *testing.T) {
	game, entrain := newTypeScriptGame(t)
	browser := browsertest.Start(t)

	t.Log("without Node, the commands say what to install")
	for _, command := range [][]string{{"dev", "--port", "0"}, {"build"}} {
		_, said := game.with("PATH="+filepath.Join(game.run("go", "env", "GOROOT"), "bin")).exits(3, entrain, command...)
		game.expect(said, "needs Node.js", "https://nodejs.org")
	}

	t.Log("the new game plays")
	dev := game.start(entrain, "dev", ".", "--port", "0", "--link", "50ms", "--", "-data", "data", "-record")
	tab, other := playNewGame(browser, dev.url())
	other.Close()
	game.expect(dev.String(), "Running npm install in client")
	tab.AllowErrors("WebSocket") // a server that restarts is dialled in vain
	tab.AllowErrors("503")

	t.Log("its page is strictly typed, and git ignores what is generated")
	page := game.in(filepath.Join(game.dir, "client"))
	page.run(npmTool(t, "tsc"))
	game.expect(game.read(".gitignore"), "\n/client/game/\n", "\nnode_modules/\n")

	t.Log("the graph follows --link, and then a slider")
	tab.WaitUntil(panelFigure("Round trip") + " >= 50")
	tab.Run(`const slider = document.querySelector(".entrain-panel [name=latency]"); slider.value = 400; slider.dispatchEvent(new Event("input"))`)
	tab.WaitUntil(panelFigure("Round trip") + " >= 400")
	tab.Run(`const slider = document.querySelector(".entrain-panel [name=latency]"); slider.value = 0; slider.dispatchEvent(new Event("input"))`)

	t.Log("Vite follows an edit to the drawing, and the seat is kept")
	game.edit("client/main.ts", "#5ec8f2", "#00ff00")
	tab.WaitUntil(runnerX(0x00ff00) + " > 0.7")

	t.Log("a compile error shows in the page")
	rules := game.read("game.go")
	game.edit("game.go", "r.move(in)", "r.mvoe(in)")
	tab.WaitUntil(devNotice + `.includes("game.go:") && ` + devNotice + `.includes("r.mvoe undefined")`)
	recordings, _ := filepath.Glob(filepath.Join(game.dir, "data", "*", "*.replay"))

	t.Log("an edit to the rules makes new bindings, and a new match")
	game.write("game.go", strings.NewReplacer("Score int", "Score int\nLives uint8", "Runner{At: fixed.V2(Width/2,", "Runner{Lives: 7, At: fixed.V2(Width/8,",
		"r.Dash = dashTicks + restTicks", `panic("out of breath")`).Replace(rules))
	tab.WaitUntil(runnerX(0x00ff00) + " < 0.3 && !" + devNotice)
	game.expect(game.read("client/game/index.d.ts"), "readonly lives: number")

	t.Log("a local match has them too")
	tab.Run(`const { playLocally } = await import("/game/local.js");
		globalThis.local = await playLocally({ bots: 1 });
		setInterval(() => local.update(), 16)`)
	tab.WaitUntil(`[...local.view.runners].map(([, r]) => r.lives).join() == "7,7"`)

	t.Log("so has Node, once their WebAssembly is compiled")
	page.write("lives.mjs", `import { playLocally } from "./game/local.js";
		const client = await playLocally();
		for (let now = 0; client.view.runners.size === 0; now += 16) client.update(now);
		console.log([...client.view.runners][0][1].lives);`)
	eventually(t, "Node sees the new field", func() bool {
		out, _ := page.command("node", "lives.mjs").Output()
		return string(out) == "7\n"
	})

	t.Log("a panic shows in the page, which catches the error itself")
	tab.KeyDown(" ")
	tab.WaitUntil(devNotice + `.includes("panic: out of breath") && ` + devNotice + `.includes("game.go:")`)
	tab.Close()

	t.Log("no child outlives a dev server that is killed")
	children := strings.Fields(game.run("pgrep", "-P", strconv.Itoa(dev.cmd.Process.Pid)))
	if len(children) != 2 {
		t.Errorf("the children are %v, want Vite and the server", children)
	}
	_ = dev.cmd.Process.Signal(syscall.SIGKILL) // the wait below reports a failure
	eventually(t, "the children end", func() bool {
		states, _ := game.command("ps", "-o", "stat=", "-p", strings.Join(children, ",")).Output()
		return !strings.ContainsAny(string(states), "RSD")
	})

	t.Log("the page plays a recording")
	game.write("game.go", rules)
	if len(recordings) != 1 {
		t.Fatalf("the first match left the recordings %v", recordings)
	}
	player := game.start(entrain, "dev", "--port", "0", "--replay", recordings[0])
	tab = browser.Open(player.url())
	tab.WaitUntil(`document.querySelector("#entrain-replay input").valueAsNumber > 10`)
	for _, step := range []struct{ tick, runners string }{{"bar.max", " > 0.6"}, {"Number(bar.min) + 2", " < 0.55"}} {
		tab.Run(`const bar = document.querySelector("#entrain-replay input"); bar.value = ` + step.tick + `; bar.oninput()`)
		tab.WaitUntil(runnerX(otherRunner) + step.runners)
	}
	tab.Close()
	if status := player.interrupt(); status != 0 {
		t.Errorf("Ctrl-C gave status %d", status)
	}

	t.Log("a page that does not build is named")
	game.edit("client/main.ts", `"./controls"`, `"./contorls"`)
	_, said := game.exits(3, entrain, "build")
	game.expect(said, "the page in client does not build", "contorls")

	t.Log("the built program serves the whole game")
	game.write("client/main.ts", strings.NewReplacer("contorls", "controls", "#00ff00", "#5ec8f2").Replace(game.read("client/main.ts")))
	game.write("client/public/it's.txt", "an asset")
	game.expect(game.run(entrain, "build"), "Wrote dist/tag")
	url := game.in(t.TempDir()).start(filepath.Join(game.dir, "dist", "tag"), "-addr", "127.0.0.1:0").url()
	tab, _ = playNewGame(browser, url)
	if asset, _ := download(t, url+"it's.txt", "identity"); string(asset) != "an asset" {
		t.Errorf("the asset is %q", asset)
	}
	if browsertest.Eval[bool](tab, `!!document.querySelector(".entrain-panel") || !!globalThis.entrainDev`) {
		t.Error("the shipped game has the development tools")
	}
}

// eventually waits for something that only polling can see.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	poll, deadline := time.Tick(200*time.Millisecond), time.After(3*time.Minute) // enough for a first build
	for !done() {
		select {
		case <-poll:
		case <-deadline:
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// download returns a file as it is sent to a client that accepts some codings, and the coding that it has.
func download(t testing.TB, url, accept string) (body []byte, coding string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Accept-Encoding", accept)
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	body, err = io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", url, answer.Status, err)
	}
	return body, answer.Header.Get("Content-Encoding")
}
