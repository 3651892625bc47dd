package inspect

import (
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/internal/format/record"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
)

// Run does a job that needs the rules.
func Run(plan *schema.Plan, j job.Replay, stdout, stderr io.Writer) error {
	switch j.Verb {
	case job.Dump:
		return dump(plan, j, stdout, stderr)
	case job.Verify:
		return verify(plan, j, stdout)
	case job.Diff:
		return diff(plan, j, stdout)
	}
	return fmt.Errorf("the game's version of Entrain has no replay %s", j.Verb)
}

func open(plan *schema.Plan, path string) (*record.Playback, error) {
	_, f, err := Read(path)
	if err != nil {
		return nil, err
	}
	p, err := record.Open(f, plan, flate.NewReader)
	if err != nil {
		return nil, inFile(path, err)
	}
	return p, nil
}

func dump(plan *schema.Plan, j job.Replay, stdout, stderr io.Writer) error {
	p, err := open(plan, j.Files[0])
	if err != nil {
		return err
	}
	tick := p.Last
	if j.Tick != nil {
		tick = *j.Tick
	}
	astray := p.Seek(tick)
	if astray != nil && !errors.Is(astray, record.ErrMismatch) {
		return inFile(j.Files[0], astray)
	}
	err = output.JSON(stdout, struct {
		Tick  uint64          `json:"tick"`
		World json.RawMessage `json:"world"`
	}{tick, stored.JSON(p.World)})
	if err == nil && astray != nil {
		fmt.Fprintln(stderr, "entrain:", inFile(j.Files[0], astray))
		return exit.Found
	}
	return err
}

// A difference is a field that has two values after a tick.
type difference struct {
	Tick  uint64 `json:"tick"`
	Field string `json:"field"`
	A     string `json:"a"`
	B     string `json:"b"`
}

func differenceOf(d *record.Difference) *difference {
	if d == nil {
		return nil
	}
	return &difference{d.Tick, d.Path, d.A, d.B}
}

type verdict struct {
	File       string      `json:"file"`
	OK         bool        `json:"ok"`
	Message    string      `json:"message"`
	Tick       *uint64     `json:"tick,omitempty"`       // the first that differs
	Difference *difference `json:"difference,omitempty"` // a is recorded, b replayed

	status exit.Code
}

// verify goes on after a bad file, and returns the gravest status.
func verify(plan *schema.Plan, j job.Replay, to io.Writer) error {
	var verdicts []verdict
	var status exit.Code
	for _, path := range j.Files {
		v := judge(plan, path)
		verdicts, status = append(verdicts, v), max(status, v.status)
		if !j.JSON {
			fmt.Fprintf(to, "%s: %s\n", path, v.Message)
		}
	}
	if j.JSON {
		if err := output.JSON(to, verdicts); err != nil {
			return err
		}
	}
	if status != 0 {
		return status
	}
	return nil
}

func judge(plan *schema.Plan, path string) verdict {
	_, f, err := Read(path)
	if err != nil {
		return verdict{File: path, Message: strings.TrimPrefix(err.Error(), path+": "), status: exit.Trouble}
	}
	p, err := record.Open(f, plan, flate.NewReader)
	if err == nil {
		err = p.Verify()
	}
	if err == nil {
		v := verdict{File: path, OK: true, Message: fmt.Sprintf("the rules repeat all %d ticks", f.Last-f.First)}
		if !f.Complete {
			v.Message += " up to where it is cut short"
		}
		return v
	}
	v := verdict{File: path, Message: plain(err), status: exit.Found}
	if m, ok := errors.AsType[*record.Mismatch](err); ok {
		v.Tick, v.Difference = &m.Tick, differenceOf(m.Field)
	} else if errors.Is(err, record.ErrFormat) {
		v.status = exit.Trouble
	}
	return v
}

func diff(plan *schema.Plan, j job.Replay, to io.Writer) error {
	a, err := open(plan, j.Files[0])
	if err != nil {
		return err
	}
	b, err := open(plan, j.Files[1])
	if err != nil {
		return err
	}
	d, err := record.Diff(a, b)
	switch {
	case err != nil:
		return errors.New(plain(err))
	case j.JSON:
		err = output.JSON(to, struct {
			Same       bool        `json:"same"`
			Difference *difference `json:"difference,omitempty"`
		}{d == nil, differenceOf(d)})
	case d == nil:
		_, err = fmt.Fprintf(to, "They are the same in all %d ticks.\n", a.Last-a.First)
	default:
		_, err = fmt.Fprintf(to, "They first differ after tick %d, in %s\n", d.Tick, d.Describe(j.Files[0], j.Files[1]))
	}
	if err == nil && d != nil {
		return exit.Found
	}
	return err
}
