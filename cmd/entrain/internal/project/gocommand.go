package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A GoError is what the go command printed when it failed.
type GoError struct{ Output string }

// Error returns the output.
func (e *GoError) Error() string { return e.Output }

// Go runs the go command in dir, with more environment, and returns its output.
func Go(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the go command is not on PATH: install Go from https://go.dev/dl")
	case stderr.Len() == 0:
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, &GoError{tidyOutput(stderr.String(), dir)}
}

var position = regexp.MustCompile(`^(\t?)(\S.*?\.go)(:\d+.*)$`)

// tidyOutput drops the go command's chatter, and makes file names that are
// relative to dir relative to the working folder, where an editor looks for them.
func tidyOutput(output, dir string) string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "go: downloading ") {
			continue
		}
		if m := position.FindStringSubmatch(line); m != nil {
			path := filepath.Join(dir, m[2])
			if _, err := os.Stat(path); err == nil {
				line = m[1] + Short(path) + m[3]
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// merge joins outputs without repeating a message, which is a line and the
// indented lines after it.
func merge(outputs []string) string {
	const indent = "\x00"
	var messages []string
	for _, output := range outputs {
		for message := range strings.SplitSeq(strings.ReplaceAll(output, "\n\t", indent), "\n") {
			if !slices.Contains(messages, message) {
				messages = append(messages, message)
			}
		}
	}
	return strings.ReplaceAll(strings.Join(messages, "\n"), indent, "\n\t")
}
