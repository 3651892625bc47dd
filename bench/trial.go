package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
)

// A workload is one thing to measure.
type workload struct {
	name string
	run  func(*trial)
}

// A result is what came of a workload.
type result struct {
	Workload string   `json:"workload"`
	Figures  []figure `json:"figures,omitempty"`
	Short    bool     `json:"short,omitempty"`
	Skipped  string   `json:"skipped,omitempty"`
	Failed   string   `json:"failed,omitempty"`
}

// A figure is one measurement. It may have a mark to be at most, or at least.
type figure struct {
	What    string   `json:"what"`
	Value   float64  `json:"value"`
	Worst   *float64 `json:"worst,omitempty"` // of the runs that Value is the mean of
	Unit    string   `json:"unit,omitempty"`
	AtMost  *float64 `json:"atMost,omitempty"`
	AtLeast *float64 `json:"atLeast,omitempty"`
}

// A trial is a workload in progress. It ends one as testing.T ends a test.
type trial struct {
	options
	result
}

func (w workload) measure(o options) result {
	t, done := &trial{o, result{Workload: w.name, Short: o.short}}, make(chan struct{})
	go func() {
		defer close(done)
		w.run(t)
	}()
	<-done
	return t.result
}

// median measures a workload several times, and returns the median of each figure. It stops
// at a run that fails or is skipped.
func (w workload) median(o options, runs int) (r result) {
	values := map[string][]float64{}
	for range runs {
		r = w.measure(o)
		if r.Failed != "" || r.Skipped != "" {
			return r
		}
		for _, f := range r.Figures {
			values[f.What] = append(values[f.What], f.Value)
		}
	}
	for i, f := range r.Figures {
		r.Figures[i].Value = quantile(values[f.What], 0.5)
	}
	return r
}

// Helper implements gametest.TB.
func (t *trial) Helper() {}

// Fatalf implements gametest.TB.
func (t *trial) Fatalf(format string, args ...any) {
	t.Failed = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func (t *trial) skip(why string) {
	t.Skipped = why
	runtime.Goexit()
}

func (t *trial) check(err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// note records a figure, which the result's atMost or atLeast may give a mark.
func (t *trial) note(what string, value float64, unit string) *figure {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		t.Fatalf("%s: there was nothing to measure", what)
	}
	t.Figures = append(t.Figures, figure{What: what, Value: value, Unit: unit})
	return &t.Figures[len(t.Figures)-1]
}

func (f *figure) atMost(mark float64)  { f.AtMost = &mark }
func (f *figure) atLeast(mark float64) { f.AtLeast = &mark }

func (f figure) missed() bool {
	return f.AtMost != nil && f.Value > *f.AtMost || f.AtLeast != nil && f.Value < *f.AtLeast
}

func (f figure) mark() string {
	switch {
	case f.AtMost != nil:
		return "≤ " + number(*f.AtMost)
	case f.AtLeast != nil:
		return "≥ " + number(*f.AtLeast)
	}
	return ""
}

func (r result) passed() bool {
	return r.Failed == "" && !slices.ContainsFunc(r.Figures, figure.missed)
}

// number formats v with three significant digits, or all of those before the point.
func number(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func printText(w io.Writer, r result) {
	for _, f := range r.Figures {
		verdict := ""
		if f.missed() {
			verdict = "MISSED"
		} else if f.mark() != "" {
			verdict = "ok"
		}
		if f.Worst != nil {
			verdict = fmt.Sprintf("%-6s worst run %s", verdict, number(*f.Worst))
		}
		fmt.Fprintf(w, "%-28s %-48s %8s %-6s %-8s %s\n", r.Workload, f.What, number(f.Value), f.Unit, f.mark(), verdict)
	}
	if r.Skipped != "" {
		fmt.Fprintf(w, "%-28s skipped: %s\n", r.Workload, r.Skipped)
	}
	if r.Failed != "" {
		fmt.Fprintf(w, "%-28s FAILED: %s\n", r.Workload, r.Failed)
	}
}

func printJSON(w io.Writer, r result) { _ = json.NewEncoder(w).Encode(r) }
