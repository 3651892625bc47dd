package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// node runs one of a peer's scripts in its folder, and decodes the line of JSON that it prints.
func node[T any](t *trial, dir string, env []string, args ...string) (out T) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	line, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(line, &out)
	}
	if err != nil {
		t.Fatalf("%s, which needs Node 22 or later and `npm ci` in %s: %v\n%s", args[0], dir, err, &stderr)
	}
	return out
}

// peerCodec is the microseconds that Colyseus takes for a snapshot of the swarm.
type peerCodec struct {
	Encode float64 `json:"settersPlusEncode"`
	Decode float64 `json:"decode"`
}

func (t *trial) peerCodec() peerCodec {
	return node[struct{ CPUUsPerPatch peerCodec }](t, t.peer, nil, "codec.mjs", strconv.Itoa(codecRows), "all").CPUUsPerPatch
}

// peerLoad is what Colyseus takes for a load.
type peerLoad struct {
	Cores        float64 `json:"serverCpuPerWallS"`
	MiB          float64 `json:"rssMiB"`
	Bytes        float64 `json:"payloadBytesPerSPerClient"`
	StateMatches bool
	Disconnects  int
}

func (t *trial) peerLoad(name string) peerLoad {
	warm, measure := t.spans()
	env := []string{fmt.Sprint("WARMUP_S=", warm.Seconds()), fmt.Sprint("MEASURE_S=", measure.Seconds())}
	out := node[peerLoad](t, t.peer, env, "run.mjs", name)
	if !out.StateMatches || out.Disconnects > 0 {
		t.Fatalf("Colyseus's clients did not keep up: run again on a quiet machine")
	}
	return out
}

// peerPhysics is the microseconds that Rapier takes for a scene, and where it leaves the last box.
type peerPhysics struct{ StepMicros, SaveMicros, RestoreMicros, X, Y float64 }

func (t *trial) peerPhysics(scene string) peerPhysics {
	return node[peerPhysics](t, t.rapier, nil, "run.mjs", scene)
}
