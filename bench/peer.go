package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// node runs one of the peer's scripts, and decodes the line of JSON that it prints.
func node[T any](t *trial, env []string, args ...string) (out T) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = t.peer, append(os.Environ(), env...), &stderr
	line, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(line, &out)
	}
	if err != nil {
		t.Fatalf("%s, which needs Node 22 or later and `npm ci` in %s: %v\n%s", args[0], t.peer, err, &stderr)
	}
	return out
}

// peerCodec is the microseconds that Colyseus takes for a snapshot of the swarm.
type peerCodec struct {
	Encode float64 `json:"settersPlusEncode"`
	Decode float64 `json:"decode"`
}

func (t *trial) peerCodec() peerCodec {
	return node[struct{ CPUUsPerPatch peerCodec }](t, nil, "codec.mjs", strconv.Itoa(codecRows), "all").CPUUsPerPatch
}
