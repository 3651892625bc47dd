package host

import (
	"context"
	"flag"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/hosttest"
)

func parse(c Config, env map[string]string, args ...string) (Config, error) {
	set := flag.NewFlagSet("game", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.String("record", "", "the game's own")
	err := parseFlags(set, args, func(name string) string { return env[name] }, &c)
	return c, err
}

func TestFlagsOverrideVariablesWhichOverrideTheConfig(t *testing.T) {
	env := map[string]string{"ENTRAIN_BOTS": "2", "ENTRAIN_NODE_ROOMS": "7", "ENTRAIN_ORIGINS": "old", "ENTRAIN_TICKET_KEY": "secret\n"}
	c, err := parse(Config{Bots: 1, Addr: ":1", Limits: Limits{Rooms: 5}}, env,
		"-bots", "0", "-mode", "Rollback", "-origins", "a, b", "-drain", "0", "-proxies", "::1,10.0.0.0/8", "-persist=", "-record", "x")
	if err != nil || c.Bots != 0 || c.Addr != ":1" || c.Limits.Rooms != 7 || c.Server.Mode != entrain.Rollback || c.Drain != entrain.None ||
		strings.Join(c.Origins, "|") != "a|b" || len(c.Proxies) != 2 || c.Persist == nil || c.Record || string(c.TicketKey) != "secret" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestABadFlagOrVariableIsNamed(t *testing.T) {
	for _, args := range []string{"-mode fast", "-drain 30", "-proxies nginx", "-web missing", "-ticket-key-file missing", "-log-format xml", "serve"} {
		if _, err := parse(Config{}, nil, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), strings.Fields(args)[0]) {
			t.Errorf("%s: %v", args, err)
		}
	}
	if _, err := parse(Config{}, map[string]string{"ENTRAIN_BOTS": "many"}); err == nil || !strings.Contains(err.Error(), "ENTRAIN_BOTS") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyKeyFileDoesNotLetEveryoneIn(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c, _ := parse(Config{}, nil, "-ticket-key-file", file)
	if _, err := c.complete(); err == nil {
		t.Error("the server would start")
	}
}

func TestServeRefusesABadConfigWithTheFix(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	takenUDP, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer takenUDP.Close()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for want, c := range map[string]Config{
		"is taken: stop what is using it, or choose another with -addr":  {Addr: taken.Addr().String()},
		"is taken: stop what is using it, or choose another with -admin": {AdminAddr: taken.Addr().String()},
		"is taken: stop what is using it, or choose another with -udp":   {UDPAddr: takenUDP.LocalAddr().String()},
		"or choose another with -udp or -webrtc":                         {WebRTCAddr: takenUDP.LocalAddr().String()},

		"such as 127.0.0.1:8080": {Addr: "8080"},
		"needs at least 32":      {TicketKey: []byte("short")},
		"set -data":              {Record: true},
		"both a certificate":     {CertFile: "a.pem"},
		"certificate missing":    {CertFile: "missing", KeyFile: "missing"},
		`kind "Big Map"`:         {Kinds: []string{"Big Map"}},
		`pattern "["`:            {DataDir: t.TempDir(), Persist: []string{"["}},
		"cannot share":           {Server: entrain.ServerConfig{Record: io.Discard}},
		"as Config.Hooks":        {Hooks: Hooks[int, int]{}},
		"node's URL":             {URL: "node1:8080"},
		"Config.Routes":          {Routes: map[string]http.Handler{"levels": http.NotFoundHandler()}},
	} {
		if c.Addr == "" {
			c.Addr = "127.0.0.1:0"
		}
		if err := Serve(stopped, opener(hosttest.Game(nil)), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePublicAddressHasThePageAndTheGamesRoutesButNoAdmin(t *testing.T) {
	c := Config{
		Web:    fstest.MapFS{"index.html": {Data: []byte("the page")}},
		Routes: map[string]http.Handler{"GET /login": http.RedirectHandler("/", http.StatusFound)},
	}
	hosting(t, c, func(t *testing.T, r *rig) {
		h, err := r.routes(nil)
		if err != nil {
			t.Fatal(err)
		}
		for target, want := range map[string]int{"/?room=a": 200, "/entrain/rooms": 200, "/login": 302, "/metrics": 404, "/debug/pprof/": 404} {
			if got := get(h, target).Code; got != want {
				t.Errorf("%s: %d, want %d", target, got, want)
			}
		}
	})
}
