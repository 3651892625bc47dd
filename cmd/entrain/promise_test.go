package main

import (
	"fmt"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/entrain/entrain/internal/test/promise"
)

func TestCommandsAndTheirFlagsOnlyGrow(t *testing.T) {
	var lines []string
	for _, command := range kong.Must(new(commands), kong.Name("entrain"), kong.Vars{"presets": ""}).Model.Leaves(true) {
		name := command.FullPath()
		lines = append(lines, name)
		for i, arg := range command.Positional {
			lines = append(lines, fmt.Sprintf("%s: argument %d %s", name, i+1, arg.Summary()))
		}
		for _, f := range command.Flags {
			for _, long := range append([]string{f.Name}, f.Aliases...) {
				lines = append(lines, name+": --"+long)
			}
			if f.Short != 0 {
				lines = append(lines, fmt.Sprintf("%s: -%c is --%s", name, f.Short, f.Name))
			}
		}
	}
	promise.Hold(t, "command.txt", lines)
}
