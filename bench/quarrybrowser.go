package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/quarry"
	"github.com/entrain/entrain/host"
)

// A pageResult is what testdata/client.quarry.ts posts.
type pageResult struct {
	Frames          []float64 // milliseconds
	Soldiers, RTTMs float64
}

// quarryInChromium times update in two browsers, which play at once so that the speed of the machine is the same for
// each. One is in a match of 16 and the other in one of 100, over WebRTC and the rough link. The others are the server's bots.
func quarryInChromium(t *trial) {
	w := t.newWorkshop([]string{"chromium"})
	defer os.RemoveAll(w.dir)
	w.quarryPage()
	ctx, stop := context.WithTimeout(context.Background(), childLife)
	defer stop()

	free := t.listenUDP()
	webRTC := free.LocalAddr().(*net.UDPAddr).AddrPort()
	t.check(free.Close())
	results := map[string]chan pageResult{"16": make(chan pageResult, 1), "100": make(chan pageResult, 1)}
	url := serveQuarry(ctx, w.dir, webRTC.String(), results)

	warm, measure := int(warmUp/frameTime), int(time.Minute/frameTime)
	if t.short {
		measure /= 6
	}
	for room := range results {
		page := fmt.Sprintf("%s?room=%s&relay=%d&history=%d&frames=%d", url, room, t.relay(ctx, webRTC, rough), killCam.Milliseconds(), warm+measure)
		defer w.chromium(w.path("profile"+room), page)()
	}
	mean := func(room string) (µs float64) {
		select {
		case <-ctx.Done():
			t.Fatalf("the browser in the match of %s gave no result", room)
		case r := <-results[room]:
			if r.RTTMs < 0.9*milliseconds(rough.RTT) {
				t.Fatalf("a round trip took %.0f ms, so the browser was not on the rough link", r.RTTMs)
			}
			for _, ms := range r.Frames[warm:] {
				µs += 1000 * ms / float64(measure)
			}
			t.note("with "+room+" players: soldiers in sight", r.Soldiers, "")
			t.note("with "+room+": update, mean", µs, "µs")
			t.note("with "+room+": update, p99", 1000*quantile(r.Frames[warm:], 0.99), "µs")
		}
		return µs
	}
	few, many := mean("16"), mean("100")
	t.note("the mean with 100, over that with 16", many/few, "×").atMost(2)
}

func (w workshop) quarryPage() {
	w.bind("ts", "examples/quarry")
	source, err := os.ReadFile(w.path("client.quarry.ts"))
	w.check(err)
	script := api.Transform(string(source), api.TransformOptions{Loader: api.LoaderTS})
	if len(script.Errors) > 0 {
		w.Fatalf("client.quarry.ts: %s", script.Errors[0].Text)
	}
	w.check(os.WriteFile(w.path("index.html"), fmt.Appendf(nil, `<script type="module">%s</script>`, script.Code), 0o644))
}

// serveQuarry serves rooms that are named for their number of players, and returns its URL.
func serveQuarry(ctx context.Context, web, webRTCAddr string, results map[string]chan pageResult) string {
	open := func(_ context.Context, r host.Room) (*entrain.Server[quarry.World, quarry.Input], error) {
		return entrain.NewServer(quarry.Game, r.Server)
	}
	return serveHere(ctx, open, host.Config{
		WebRTCAddr: webRTCAddr, Web: os.DirFS(web), Drain: entrain.None,
		Server: entrain.ServerConfig{MaxPlayers: 100, Seed: 1},
		Hooks:  host.Hooks[quarry.World, quarry.Input]{Bot: quarry.Bot},
		Configure: func(_ context.Context, r *host.Room) error {
			players, err := strconv.Atoi(r.Name)
			r.Bots = players - 1
			return err
		},
		Routes: map[string]http.Handler{"POST /result/{room}": http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var result pageResult
			if json.NewDecoder(r.Body).Decode(&result) == nil {
				results[r.PathValue("room")] <- result
			}
		})},
	})
}

// chromium opens a page in a browser that reaches only loopback, and returns a function that ends it.
func (w workshop) chromium(profile, url string) (end func()) {
	cmd := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+profile, "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*", "--disable-background-networking", "--disable-component-update",
		"--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter", url)
	w.check(cmd.Start())
	return func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}
}
