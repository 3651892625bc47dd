//go:build e2e && linux

package e2e

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/daemon"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/sim"
)

// pilot walks a soldier toward the middle of the map, where all are in sight of each other, and there looks at its feet.
// It does so again on each map. It steers with a finger, since no two windows can have the mouse locked.
const pilot = `(() => {
	const field = document.querySelector(".entrain-field");
	const key = (code, down) => dispatchEvent(new KeyboardEvent(down ? "keydown" : "keyup", {code}));
	const finger = (type, clientX, clientY) => field.dispatchEvent(new PointerEvent(type, {pointerType: "touch", bubbles: true, clientX, clientY}));
	let last, still = 0, frame = 0;
	requestAnimationFrame(function steer(now) {
		const {position, rotation} = camera(), [x, z] = [position.x - 96, position.z - 96];
		const far = Math.hypot(x, z) > 24, turn = Math.atan2(x, z) + 0.5 * Math.sin(now / 400) - rotation.y;
		finger("pointerdown", 0, 0);
		finger("pointermove", far ? -150 * Math.atan2(Math.sin(turn), Math.cos(turn)) : 0, 150 * (rotation.x + (far ? 0.2 : 1.5)));
		finger("pointerup", 0, 0);
		key("KeyW", far);
		key("Space", far && frame++ % 2);
		key("KeyQ", far && frame % 16 == 0); // at what is too high to jump
		still = !far && last?.distanceTo(position) < 0.01 ? still + 1 : 0;
		last = position.clone();
		globalThis.arrived = still > 4;
		requestAnimationFrame(steer);
	});
})()`

func TestE2EQuarryIsPlayedThroughAChangeOfMapAndARollingRestart(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	h, nats := hostQuarry(t), daemon.NATS(t, 1, "", "")[0].URL
	h.sh.run(npmTool(t, "tsc"), "-p", "examples/quarry/client")
	start := func(addr string) *hostNode {
		return h.nodeBy(h.program, "-addr", addr, "-nats", nats, "-store", "nats", "-bots", "0")
	}
	nodes := []*hostNode{start(netns.Addr + ":0"), start(netns.Addr + ":0")}
	awaitNodes := func() {
		for _, n := range nodes {
			h.until("both nodes are ready", func() bool { return n.ready() && n.status().Nodes == 2 })
		}
	}
	restart := func(n *hostNode) {
		n.signal(syscall.SIGTERM)
		if status := n.exited(); status != 0 {
			t.Errorf("a node's status is %d", status)
		}
		nodes[slices.Index(nodes, n)] = start(n.addr())
		awaitNodes()
	}

	// The tabs of a browser have one account for each site, so each goes to a node of its own.
	const room = "?room=pit&seconds=30"
	chromium := browsertest.Start(t, smallWindow)
	diggers := []digger{
		{chromium.OpenWith(nodes[0].page + room), h, "Ada"},
		{chromium.OpenWith(nodes[1].page + room), h, "Bob"},
		{browsertest.OpenFirefoxOnX(t, nodes[0].page+room, 560, 460), h, "Firefox"},
	}
	awaitNodes()
	for _, d := range diggers {
		d.WaitUntil(`document.activeElement.matches("dialog[open] input")`)
		d.Evaluate(watchScene, new(any)) // which a reload would lose
		d.Type(d.name)
	}
	for _, d := range diggers {
		d.Type("\n")
	}
	for _, d := range diggers {
		d.awaitLife("Old Pit")
		d.expectGround("Old Pit", grassy)
	}
	holder, seats := awaitQuarrySeats(h, nodes)

	t.Log("the room's node is restarted, and the map changes")
	restart(holder)
	diggers[0].WaitUntil(`shown("result") == "A draw" || shown("map") != "Old Pit"`)
	diggers[0].photograph("result")
	for _, d := range diggers {
		d.awaitLife("Red Mesa")
		d.expectGround("Red Mesa", sandy)
	}

	t.Log("the other node is restarted, and then they run to the middle and dig")
	heir, _ := awaitQuarrySeats(h, nodes)
	restart(heir)
	if _, now := awaitQuarrySeats(h, nodes); !slices.Equal(now, seats) {
		t.Errorf("the seats were %v, and are %v", seats, now)
	}
	for _, d := range diggers {
		d.Evaluate(pilot, new(any))
	}
	for _, d := range diggers {
		h.until("all see what "+d.name+" has dug", func() bool { return d.digBefore(diggers) })
		d.photograph("dug")
	}

	t.Log("each takes its totals to another room")
	for _, d := range diggers {
		dug := d.text("dug")
		d.Evaluate(`location.search = "?room=other"`, new(any))
		d.WaitUntil(`!globalThis.shown && document.getElementById("dug").textContent`)
		if kept := d.number(`document.getElementById("dug").textContent`); dug == "0" || fmt.Sprint(kept) != dug {
			t.Errorf("%s dug %s blocks, and has a total of %v", d.name, dug, kept)
		}
		d.Navigate(blankPage)
	}
}

// awaitQuarrySeats waits until the room has three players, who are all connected, and returns them with its node.
func awaitQuarrySeats(h *hosting, nodes []*hostNode) (holder *hostNode, seats []sim.Player) {
	h.Helper()
	h.until("three players are connected", func() bool {
		holder, seats = h.holders(nodes)["pit"], nil
		if holder == nil {
			return false
		}
		for _, room := range holder.status().Rooms {
			for _, p := range room.Stats.Players {
				if p.Transport == "" {
					return false
				}
				seats = append(seats, p.Player)
			}
		}
		return len(seats) == 3
	})
	return holder, seats
}

// digBefore digs once the pilots have arrived, and waits until every page has drawn the hole.
// It reports false if the map changed meanwhile, as it may on a slow machine.
func (d digger) digBefore(all []digger) bool {
	land := d.text("map")
	await := func(page digger, expression string) {
		page.WaitUntil(fmt.Sprintf(`shown("map") != %q || %s`, land, expression))
	}
	for _, page := range all {
		await(page, `arrived`)
	}
	ground := fmt.Sprintf(`terrainAt(%v, %v)`, d.number(`camera().position.x`), d.number(`camera().position.z`))
	whole := d.number(ground)
	d.tap("q")
	await(d, fmt.Sprintf(`%s != %v`, ground, whole))
	holed := d.number(ground)
	for _, page := range all {
		await(page, fmt.Sprintf(`%s == %v`, ground, holed))
	}
	return !slices.ContainsFunc(all, func(page digger) bool { return page.text("map") != land })
}
