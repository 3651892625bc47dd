package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTablesWithResultsAreRewritten(t *testing.T) {
	const kept = "<!-- bench cpu/a cpu/huge -->\nold\n<!-- end -->\n"
	path := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(path, []byte("Text\n<!-- bench cpu/a cpu/b -->\nold\n<!-- end -->\n"+kept), 0o644); err != nil {
		t.Fatal(err)
	}
	results := map[string]result{}
	for i, name := range []string{"cpu/a", "cpu/b", "cpu/c"} {
		results[name] = workload{name, func(t *trial) { t.note("UDP: CPU", float64(i+1)/3, "cores").atMost(0.5) }}.measure(options{})
	}
	if err := updatePage(path, results); err != nil {
		t.Fatal(err)
	}
	const want = "Text\n<!-- bench cpu/a cpu/b -->\n| Measured (mark) | UDP: CPU |\n|---|---|\n| `cpu/a` | 0.333 cores (≤ 0.5) |\n" +
		"| `cpu/b` | **0.667 cores** (≤ 0.5, missed) |\n<!-- end -->\n" + kept
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("got\n%s", got)
	}
	var svg struct {
		Rects []struct{} `xml:"rect"`
	}
	drawn, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "performance-cpu.svg"))
	if err := xml.Unmarshal(drawn, &svg); err != nil || len(svg.Rects) != 4 {
		t.Errorf("%v in\n%s", err, drawn)
	}
}

func TestThePerformancePageHasEveryWorkloadOnce(t *testing.T) {
	page, err := os.ReadFile("../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	tables := map[string]int{}
	for _, parts := range block.FindAllStringSubmatch(string(page), -1) {
		chosen, err := choose(strings.Fields(parts[2]))
		if err != nil {
			t.Error(err)
		}
		for _, w := range chosen {
			tables[w.name]++
		}
	}
	for _, w := range workloads() {
		if tables[w.name] != 1 {
			t.Errorf("%s is in %d tables", w.name, tables[w.name])
		}
	}
}
