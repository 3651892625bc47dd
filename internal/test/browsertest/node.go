package browsertest

import (
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// nodeLoop answers each line of its input, an expression as a JSON string, with a line of JSON.
const nodeLoop = `
for await (const line of (await import("node:readline")).createInterface({ input: process.stdin })) {
	console.log(await (0, eval)(JSON.parse(line)));
}`

// exitWait is how long Node may take to exit once its input has ended.
const exitWait = 5 * time.Second

// A Node is a Node.js process that evaluates expressions as a page does.
type Node struct {
	t testing.TB

	mu  sync.Mutex // one expression at a time
	in  *json.Encoder
	out *json.Decoder
	cmd *exec.Cmd
}

// StartNode runs a module's source in the Node named by $NODE or found on PATH. Without one that has
// WebSocket it skips the test, or fails it if $CI is true. When the test ends Node must exit by itself,
// so a timer or a socket that is left fails the test, and so does an uncaught error.
func StartNode(t testing.TB, module string) *Node {
	t.Helper()
	program := find(t, "NODE", "node")
	if exec.Command(program, "--eval", "WebSocket").Run() != nil {
		lack(t, program+" has no WebSocket, which came with Node 22")
	}
	cmd := exec.Command(program, "--input-type=module", "--eval", module+nodeLoop)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	var out io.Reader
	if err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("starting Node: %v", err)
	}
	n := &Node{t: t, in: json.NewEncoder(in), out: json.NewDecoder(out), cmd: cmd}
	t.Cleanup(func() {
		_ = in.Close()
		timer := time.AfterFunc(exitWait, n.kill)
		err := cmd.Wait()
		if !timer.Stop() {
			t.Errorf("something kept Node alive for %v", exitWait)
		} else if err != nil {
			t.Errorf("Node: %v\n%s", err, &stderr)
		}
	})
	return n
}

func (n *Node) kill() { _ = n.cmd.Process.Kill() }

// Evaluate implements [Evaluator].
func (n *Node) Evaluate(expression string, into any) {
	n.t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	defer time.AfterFunc(patience, n.kill).Stop()
	err := n.in.Encode(asJSON(expression))
	if err == nil {
		err = n.out.Decode(into)
	}
	if err != nil {
		n.t.Fatalf("%s: %v", expression, err)
	}
}
