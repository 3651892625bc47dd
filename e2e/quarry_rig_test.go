//go:build e2e && linux

package e2e

import (
	"cmp"
	"fmt"
	"image/color"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/built"
)

// smallWindow keeps frames short.
var smallWindow = chromedp.WindowSize(560, 460)

// hostQuarry runs entrain build on quarry, once for all tests.
func hostQuarry(t *testing.T) *hosting {
	here := checkoutShell(t)
	program := built.Once(t, "quarry", func(file string) { here.run(buildCommand(t), "build", "./examples/quarry", "-o", file) })
	return &hosting{T: t, sh: here, program: program}
}

// watchScene reads what three.js draws, which it offers to its developer tools. It has to run before the page makes its scene.
// WebGL in software would leave the match no time, so of the page's frames it has one drawn in two seconds, and those that repaint asks for.
const watchScene = `(() => {
	let scene, due = 0;
	globalThis.__THREE_DEVTOOLS__ = new EventTarget();
	__THREE_DEVTOOLS__.addEventListener("observe", ({detail}) => {
		if (detail.isScene) scene = detail;
		if (!detail.isWebGLRenderer) return;
		const {render} = detail;
		detail.render = (...args) => {
			if (performance.now() < due) return;
			render.apply(detail, args);
			due = performance.now() + 2000;
		};
	});
	globalThis.camera = () => scene.getObjectByProperty("isCamera", true);
	globalThis.particles = () => scene.getObjectByProperty("isInstancedMesh", true).count;
	globalThis.shown = id => document.getElementById(id).textContent;
	globalThis.mode = () => document.getElementById("hud").dataset.mode;
	globalThis.afterFrames = async count => { while (count--) await new Promise(requestAnimationFrame); };
	globalThis.repaint = () => { due = 0; return afterFrames(2); };

	// A checksum of the terrain's vertices around a place. Only the terrain has a texture.
	globalThis.terrainAt = (x, z) => {
		let sum = 0;
		scene.traverseVisible(({isMesh, material, geometry}) => {
			const p = isMesh && material.map && geometry.attributes.position?.array || [];
			for (let i = 0; i < p.length; i += 3) if (Math.hypot(p[i] - x, p[i + 2] - z) < 3) sum += p[i] * p[i + 2] * (1 + p[i + 1]);
		});
		return sum;
	};
})()`

// A digger plays quarry in a page that has watchScene.
type digger struct {
	browsertest.Interactive
	h    *hosting
	name string
}

func (d digger) number(expression string) (n float64) {
	d.Evaluate("Number("+expression+")", &n)
	return n
}

func (d digger) text(id string) (text string) {
	d.Evaluate(fmt.Sprintf("shown(%q)", id), &text)
	return text
}

func (d digger) tap(key string) {
	d.KeyDown(key)
	d.KeyUp(key)
}

// awaitLife waits until the soldier stands on a map.
func (d digger) awaitLife(land string) {
	d.WaitUntil(fmt.Sprintf(`%s && shown("map") == %q && mode() == "on-foot"`, kitIsPlaying, land))
}

func (d digger) photograph(scene string) {
	if *screenshots != "" {
		d.capture(scene)
	}
}

// capture takes a screenshot, and returns its file.
func (d digger) capture(scene string) string {
	file := filepath.Join(cmp.Or(*screenshots, d.h.TempDir()), strings.ReplaceAll("quarry "+d.name+" "+scene+".png", " ", "-"))
	d.Evaluate(`repaint()`, new(any))
	d.Screenshot(file)
	return file
}

// expectGround checks that the lower left of the screen, which the gun and the HUD leave free, has shaded terrain of a map's hue.
func (d digger) expectGround(land string, hue func(color.RGBA) bool) {
	d.h.Helper()
	d.WaitUntil(`terrainAt(camera().position.x, camera().position.z)`)
	d.Evaluate(`afterFrames(5)`, new(any))
	folder, file := filepath.Split(d.capture(land))
	picture, err := png.Decode(strings.NewReader(d.h.sh.in(folder).read(file)))
	if err != nil {
		d.h.Fatal(err)
	}
	size, shades := picture.Bounds().Size(), map[color.RGBA]bool{}
	for y := size.Y / 2; y < size.Y*3/4; y++ {
		for x := range size.X / 2 {
			if c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA); hue(c) {
				shades[c] = true
			}
		}
	}
	if len(shades) < 40 {
		d.h.Errorf("on %s, %s draws ground in %d shades", land, d.name, len(shades))
	}
}

func grassy(c color.RGBA) bool { return int(c.G) > int(c.R)+15 && int(c.G) > int(c.B)+15 }
func sandy(c color.RGBA) bool  { return c.R < 240 && int(c.R) > int(c.B)+60 } // the sky there is lighter
