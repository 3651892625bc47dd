package inspect

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/walk"
)

func recordings(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := walk.Record(t, 0)
	for name, data := range map[string][]byte{"a": whole, "b": walk.Record(t, 40), "cut": whole[:len(whole)-30], "junk": []byte("junk")} {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestInfoNeedsOnlyTheFile(t *testing.T) {
	recordings(t)
	for _, c := range []struct {
		file string
		json bool
		want string
	}{
		{"a", false, "0 to 100 (1.7s)\n"}, {"a", false, `"Walker" from tick 1`}, {"cut", false, "cut short"},
		{"a", true, `"mode": "predicted"`}, {"a", true, `"last_tick": 100`},
	} {
		var out bytes.Buffer
		if err := Info(c.file, c.json, &out); err != nil || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: %v; want %q in\n%s", c.file, err, c.want, &out)
		}
	}
}

func TestJobsNameTheTickAndTheField(t *testing.T) {
	recordings(t)
	for _, c := range []struct {
		job    job.Replay
		stride int
		status int
		want   string
	}{
		{job.Replay{Verb: job.Dump, Files: []string{"a"}}, 1, 0, `"tick": 100`},
		{job.Replay{Verb: job.Dump, Files: []string{"a"}, Tick: new(uint64(31))}, 1, 0, `"X": 30`},
		{job.Replay{Verb: job.Dump, Files: []string{"a"}, Tick: new(uint64(31))}, 2, 1, "do not repeat"},
		{job.Replay{Verb: job.Dump, Files: []string{"a"}, Tick: new(uint64(101))}, 1, 3, "from 0 to 100"},
		{job.Replay{Verb: job.Verify, Files: []string{"a", "cut"}}, 1, 0, "a: the rules repeat all 100 ticks\ncut: "},
		{job.Replay{Verb: job.Verify, Files: []string{"a"}}, 2, 1, "tick 2 differs, and by tick 100: X: recorded 99, replayed 198"},
		{job.Replay{Verb: job.Verify, Files: []string{"a"}, JSON: true}, 2, 1, `"field": "X"`},
		{job.Replay{Verb: job.Verify, Files: []string{"junk", "a"}}, 1, 3, "not an Entrain replay\na: the rules repeat"},
		{job.Replay{Verb: job.Diff, Files: []string{"a", "a"}, JSON: true}, 1, 0, `"same": true`},
		{job.Replay{Verb: job.Diff, Files: []string{"a", "b"}}, 1, 1, "after tick 42, in X: a 41, b 40"},
	} {
		var out bytes.Buffer
		status := exit.Status(Run(walk.Plan(t, c.stride), c.job, &out, &out), &out)
		if status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%+v: want status %d and %q, got %d:\n%s", c.job, c.status, c.want, status, &out)
		}
	}
}
