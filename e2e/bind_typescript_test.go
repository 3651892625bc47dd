//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/entrain/entrain/internal/test/browsertest"
)

// typeScriptPage has no bundler. Its seat is one that goes on playing.
const typeScriptPage = `<!doctype html>
<link rel="icon" href="data:,">
<script type="importmap">{"imports": {"everything": "./everything/index.js"}}</script>
<script type="module">
import { connect, listQueues } from "everything";
import { play } from "./play.js";

globalThis.play = (url) => void play(url).catch((thrown) => String(thrown)).then((text) => globalThis.played = text);
globalThis.listQueues = listQueues;
globalThis.run = async (url) => {
	const client = await connect(url);
	requestAnimationFrame(function frame(now) {
		if (client.status === "closed") return;
		client.update(now);
		requestAnimationFrame(frame);
	});
	return client;
};
if (location.search) globalThis.client = await run();
</script>`

// typeScriptClient binds the package into the folder site, beside a page, and installs it for Node.
func (s studio) typeScriptClient() []string {
	s.bind("ts", "site/everything")
	s.write("site/index.html", typeScriptPage)
	page := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join(s.dir, "clients/ts/play.ts")}, Outdir: filepath.Join(s.dir, "site"),
		Bundle: true, External: []string{"everything"}, Format: api.FormatESModule, Write: true,
	})
	if len(page.Errors) > 0 {
		s.t.Fatal(page.Errors)
	}
	project := s.in(filepath.Join(s.dir, "clients/ts"))
	project.write("package.json", `{"type": "module"}`)
	project.run("npm", "install", "--offline", "--no-audit", "../../site/everything")
	return []string{"node", "clients/ts/main.ts"}
}

// clientPlays is true of typeScriptPage once its own client is in a match.
const clientPlays = `globalThis.client?.status == "playing" && client.view.walkers.size > 0`

func reloadIntoPlay(tab *browsertest.Tab) {
	tab.Run(`globalThis.client = undefined; location.reload()`)
	tab.WaitUntil(clientPlays)
}

// playInPage has an open page play a match.
func playInPage(page browsertest.Scripted, url string) (report func() string) {
	page.WaitUntil("globalThis.play")
	page.Evaluate(fmt.Sprintf("globalThis.played = undefined, play(%q), true", url), new(bool))
	return func() (text string) {
		page.WaitUntil("globalThis.played")
		page.Evaluate("played", &text)
		return text
	}
}

// describeModule gives the exports of the WebAssembly file that is its argument, and where its imports are from.
const describeModule = `const m = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
WebAssembly.Module.exports(m).map((e) => e.name).sort().join(" ") + ", from " + [...new Set(WebAssembly.Module.imports(m).map((i) => i.module))]`

func TestE2EBindTypeScript(t *testing.T) {
	s := newStudio(t)
	node := s.typeScriptClient()
	server := s.serve("-web", "site")
	url := server.url()

	t.Run("strict types", func(t *testing.T) {
		tools := checkoutShell(t).dir
		s := s.as(t)
		s.write("tsconfig.json", fmt.Sprintf(`{"extends": %q, "compilerOptions": {"typeRoots": [%q]}, "include": ["clients/ts/*.ts"]}`,
			filepath.Join(tools, "tsconfig.json"), filepath.Join(tools, "node_modules/@types")))
		s.run(filepath.Join(tools, "node_modules/.bin/tsc"))
		s.expect(s.read("site/everything/index.d.ts"), "/** Walkers has a row for each player. */\n\treadonly walkers: entrain.Table<Walker>;")
	})
	t.Run("Node", func(t *testing.T) {
		s := s.as(t)
		s.edit("game/everything.go", "Floors uint8", "Floors uint16")
		s.bind("ts", "clients/ts/other")
		s.expect(s.run(node[0], node[1], "tour"), "ok")
		s.expect(s.run(node[0], node[1], "visit", url), "ok")
		for _, module := range []string{"game.wasm", "local.wasm"} {
			const want = "_initialize entrain_buffer entrain_call memory, from wasi_snapshot_preview1"
			if got := s.run("node", "-p", describeModule, "site/everything/"+module); strings.TrimSpace(got) != want {
				t.Errorf("%s has %s, want %s", module, got, want)
			}
		}
		s.playAlone(server, "node", func(url string) string { return s.run(node[0], node[1], "play", url) })
	})
	t.Run("a page", func(t *testing.T) {
		tab := browsertest.Start(t).Open(url)
		s.as(t).playAlone(server, "page", func(url string) string { return playInPage(tab, url)() })
	})
	t.Run("a seat outlasts a reload and a hidden tab", func(t *testing.T) {
		const seat = `[client.room, client.player, client.view.walkers.size, client.stats().transport].join()`
		b := browsertest.Start(t)
		tab := b.Open(url + "?new")
		tab.WaitUntil(clientPlays)
		want := browsertest.Eval[string](tab, seat)
		if !strings.HasSuffix(want, ",1,1,webrtc") || browsertest.Eval[int](tab, "sessionStorage.length") > 0 {
			t.Fatalf("the seat is %s, or it is stored while a duplicate of the tab could take it", want)
		}
		reloadIntoPlay(tab)
		tab.Hide()
		tab.Run(`globalThis.before = client.view.clock; await new Promise((resolve) => setTimeout(resolve, 16000))`) // past every timeout
		tab.Show()
		tab.WaitUntil(clientPlays + ` && client.view.clock > before + 900`)
		if got := browsertest.Eval[string](tab, seat); got != want {
			t.Errorf("the seat was %s, and is %s", want, got)
		}
	})
	t.Run("a queue, a guest and a long ticket", func(t *testing.T) {
		b, url := browsertest.Start(t), s.as(t).serveGuests("-web", "site")
		testTypeScriptQueue(t, b, url)
		testTypeScriptTickets(t, b, url)
	})
	t.Run("other files are safe", func(t *testing.T) {
		s := s.as(t)
		_, said := s.exits(3, s.entrain, "bind", "--target", "ts", "./game", "-o", "clients/ts")
		s.expect(said, "package.json was not written by entrain bind")
		if _, err := os.Stat(filepath.Join(s.dir, "clients/ts/index.js")); err == nil {
			t.Error("a part of the bindings was written")
		}
	})
}
