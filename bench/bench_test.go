package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
)

func TestMain(m *testing.M) {
	playRole()
	os.Exit(m.Run())
}

// Figures in bytes and virtual time are the same in every run, so their marks are tests.
func TestMarksThatNeedNoRecordingsHold(t *testing.T) {
	chosen, err := choose([]string{
		"feel/rough", "feel/awful", "feel/fast-clock", "feel/slow-clock", "link", "rollback/lockstep",
		"hits/0ms", "hits/100ms", "hits/200ms", "hits/rough", "quarry/16",
		"bytes/swarm", "bytes/swarm-reliable", "bytes/movey", "bytes/allaxis", "bytes/wander", "bytes/rest", "physics/rest-bytes",
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range chosen {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			if r := w.measure(options{seed: 1, short: true}); !r.passed() || len(r.Figures) == 0 {
				var text strings.Builder
				printText(&text, r)
				t.Error("\n" + text.String())
			}
		})
	}
}

func TestTheSwarmEndsWhereThePeersDoes(t *testing.T) {
	for rows, want := range map[int]int{100: 6523160, 1000: 64153835} {
		m, sum := gametest.NewMatch(t, swarmScene(rows).game(), entrain.ServerConfig{SendRate: 1}), 0
		m.Run((swarmTicks+1)*frameTime, nil)
		m.Server().Read(func(w *stage[mote], _ uint64) {
			for _, row := range w.Rows.All() {
				sum += int(row.X) + int(row.Y)
			}
		})
		if sum != want {
			t.Errorf("%d rows: the sum is %d, want %d", rows, sum, want)
		}
	}
}

func TestAClientWithWrongRowsFailsItsWorkload(t *testing.T) {
	s := swarmScene(10)
	s.ticks = 300
	r := workload{run: func(t *trial) { watch(t, s, clean, 3, func(a, b mote) bool { return a.X == b.X+1 }) }}.measure(options{})
	if !strings.Contains(r.Failed, "does not hold") {
		t.Errorf("got %+v", r)
	}
}

func TestAStarvedClientMissesTheMarkOfTheWildLink(t *testing.T) {
	narrow := wildLink
	narrow.Rate = 20_000
	r := workload{run: func(t *trial) { wild(t, narrow) }}.measure(options{seed: 1})
	if r.Failed != "" || !r.Figures[0].missed() {
		t.Errorf("got %+v", r)
	}
}

func TestSeveralRunsGiveEachFiguresMedian(t *testing.T) {
	values := []float64{9, 1, 4}
	w := workload{run: func(t *trial) {
		t.note("rising", values[0], "").atMost(5)
		t.note("falling", -values[0]*values[0], "")
		values = values[1:]
	}}
	if r := w.median(options{}, 3); !r.passed() || r.Figures[0].Value != 4 || r.Figures[1].Value != -16 {
		t.Errorf("got %+v", r)
	}
}

func TestFeelGivesItsWorstRunBesideTheMean(t *testing.T) {
	r := workload{run: func(t *trial) {
		t.feelRuns(roughMarks, func(run uint64, _ *rand.Rand) feel { return feel{inputDelay: float64(run % 5 * 8)} })
	}}.measure(options{})
	var text strings.Builder
	printText(&text, r)
	if f := r.Figures[1]; f.cell() != "13 ms (≤ 36); worst 32" || !strings.Contains(text.String(), "worst run 32") {
		t.Errorf("got %q and\n%s", f.cell(), &text)
	}
}

// folderWith returns a data folder whose crowd is the given text.
func folderWith(t *testing.T, crowd string) string {
	var packed bytes.Buffer
	z, dir := gzip.NewWriter(&packed), t.TempDir()
	fmt.Fprint(z, crowd)
	_ = z.Close()
	_ = os.Mkdir(filepath.Join(dir, "motion"), 0o755)
	if err := os.WriteFile(filepath.Join(dir, "motion", "crowd_corridor.csv.gz"), packed.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestARecordingIsPlayedAndReportedAsJSON(t *testing.T) {
	crowd := "id,frame,x_mm,y_mm\n"
	for id := range 40 {
		for frame := 5 * id; frame < 5*id+200; frame++ {
			crowd += fmt.Sprintf("%d,%d,%d,%d\n", id, frame, 50*frame, 100*id)
		}
	}
	var out bytes.Buffer
	status := command([]string{"bytes/crowd", "-json", "-data", folderWith(t, crowd)}, &out, &out)
	var r result
	if err := json.Unmarshal(out.Bytes(), &r); err != nil || status != 0 || len(r.Figures) != 1 || r.Figures[0].Value <= 0 {
		t.Errorf("status %d, %v: %s", status, err, &out)
	}
}

func TestWhatCannotRunSaysWhy(t *testing.T) {
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"bytes/cubes", "rollback/host"}, 0, "skipped: it needs cubes/cubes.bin.gz"},
		{[]string{"-data", t.TempDir(), "bytes/cubes"}, 1, "FAILED: there is no"},
		{[]string{"-data", t.TempDir(), "rollback/host"}, 1, "FAILED: there is no"},
		{[]string{"-runs", "0", "bytes"}, 2, "-runs is 0"},
		{[]string{"-data", folderWith(t, "frame,id,x_mm\n1,1,1\n"), "bytes/crowd"}, 1, "has no column y_mm"},
		{[]string{"-data", folderWith(t, "frame,id,x_mm,y_mm\n1,1,1,far\n"), "bytes/crowd"}, 1, "line 2"},
		{[]string{"-data", "nowhere", "bytes"}, 2, "-data nowhere is not a folder"},
		{[]string{"bites"}, 2, `no workload is called "bites"`},
	} {
		var out strings.Builder
		if status := command(c.args, &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%q gave status %d and %q", c.args, status, &out)
		}
	}
}
