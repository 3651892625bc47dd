package host

import (
	"flag"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/test/promise"
	"github.com/entrain/entrain/internal/tool/kit"
)

func TestFlagsCommandsRoutesAndMetricsOnlyGrow(t *testing.T) {
	var lines []string
	set := flag.NewFlagSet("", flag.ContinueOnError)
	variable := func(name string) string { lines = append(lines, "variable "+name); return "" }
	if err := parseFlags(set, nil, variable, new(Config)); err != nil {
		t.Fatal(err)
	}
	set.VisitAll(func(f *flag.Flag) { lines = append(lines, "flag -"+f.Name) })

	g, err := gateway.New(gateway.Config{WebRTCAddr: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	hosting(t, Config{Queues: []Queue{duel}}, func(t *testing.T, r *rig) {
		public, err := r.routes(g)
		if err != nil {
			t.Fatal(err)
		}
		served := func(address string, h http.Handler, paths ...string) {
			for _, path := range append(paths, "healthz", "readyz") {
				if get(withHealth(h, r.readiness()), "/"+path).Code != http.StatusNotFound {
					lines = append(lines, "route "+address+" /"+path)
				}
			}
		}
		served("public", public, join.PathJoin, join.PathWait, join.PathWS, join.PathWebRTC, join.PathRooms, join.PathCode, kit.Path)
		served("admin", r.admin(), "", "status.json", "metrics", "debug/pprof/")

		// A metric with labels shows only once it has counted something.
		_ = r.play("").Close()
		r.try("kind=golf")
		r.pass(20 * time.Second)
		lines = append(lines, metricLines(get(r.admin(), "/metrics").Body.String())...)
	})
	promise.Hold(t, "host.txt", append(lines, commandLines()...))
}

var labelName = regexp.MustCompile(`[{,](\w+)="`)

// metricLines lists the host's own metrics in a scrape, and their labels.
func metricLines(scrape string) (lines []string) {
	var name string
	for line := range strings.Lines(scrape) {
		if metric, ok := strings.CutPrefix(line, "# TYPE entrain_"); ok {
			lines = append(lines, "metric entrain_"+strings.TrimSpace(metric))
			name = "entrain_" + strings.Fields(metric)[0]
		}
		for _, label := range labelName.FindAllStringSubmatch(line, -1) {
			if strings.HasPrefix(line, "entrain_") && label[1] != "le" {
				lines = append(lines, "label "+name+" "+label[1])
			}
		}
	}
	return lines
}

// commandLines lists the commands that may follow the flags, with their words and flags.
func commandLines() (lines []string) {
	for name := range commands {
		lines = append(lines, "command "+name)
	}
	for _, verb := range profileVerbs {
		lines = append(lines, "command profile "+verb)
	}
	for what := range prunables {
		lines = append(lines, "command prune "+what)
	}
	new(pruning).flags().VisitAll(func(f *flag.Flag) { lines = append(lines, "command prune -"+f.Name) })
	return lines
}
