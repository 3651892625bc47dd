// The scrub bar of a replay. It owns the playing time, which the client reads from
// entrainDev.tick in each frame, having first called entrainDev.opened.
(() => {
	const dev = globalThis.entrainDev;
	dev.recording = fetch("/_entrain/replay").then(r => r.arrayBuffer());

	const bar = document.createElement("div");
	bar.id = "entrain-replay";
	bar.style.cssText = "position:fixed;z-index:2147483646;inset:auto 0 0 0;display:flex;gap:12px;align-items:center;" +
		"padding:8px 12px;background:#16161ae6;color:#fff;font:13px ui-monospace,monospace;color-scheme:dark";
	bar.textContent = "Loading the replay\u2026";
	document.documentElement.append(bar);

	// The first problem stays on show: later ones follow from it.
	const banner = document.createElement("div");
	banner.id = "entrain-replay-problem";
	banner.style.cssText = "position:fixed;z-index:2147483646;inset:0 0 auto 0;padding:8px 12px;background:#a1262b;color:#fff;font:13px ui-monospace,monospace";
	dev.problem = text => {
		if (banner.isConnected) return;
		banner.textContent = text;
		document.documentElement.append(banner);
		if (!bar.children.length) bar.remove();
	};

	dev.opened = (first, last, rate) => {
		dev.opened = () => {}; // a second client shares the bar
		bar.innerHTML = `<button name=play title="Space"></button>
			<button name=back title="One tick back (,)">&minus;1</button><button name=forward title="One tick on (.)">+1</button>
			<input name=tick type=range aria-label=Tick min=${first} max=${last}><output></output>
			<select name=speed aria-label=Speed>${[0.1, 0.25, 0.5, 1, 2, 4, 8].map(s => `<option value=${s}>${s}&times;`).join("")}</select>`;
		const [play, back, forward, slider, label, speed] = bar.children;
		slider.style.cssText = "flex:1;min-width:0";
		play.style.width = "5em";
		speed.value = 1;

		// The place survives a reload, so that an edit to the drawing shows on the same tick.
		const key = `entrain.replay.${first}-${last}`;
		let [tick, playing] = JSON.parse(sessionStorage.getItem(key)) ?? [first, true];
		addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify([tick, playing])));

		const clock = t => new Date((t - first) / rate * 1000).toISOString().slice(last - first >= 3600 * rate ? 11 : 14, 19);
		function go(to, keepPlaying) {
			dev.tick = tick = Math.min(Math.max(to, first), last);
			playing = keepPlaying && tick < last;
			slider.value = Math.floor(tick);
			play.textContent = playing ? "Pause" : "Play";
			label.textContent = `${clock(tick)} / ${clock(last)}  tick ${Math.floor(tick)}`;
		}
		play.onclick = () => go(tick < last ? tick : first, !playing);
		back.onclick = () => go(Math.ceil(tick) - 1, false);
		forward.onclick = () => go(Math.floor(tick) + 1, false);
		slider.oninput = () => go(slider.valueAsNumber, false);
		addEventListener("keydown", event => {
			const button = { " ": play, ",": back, ".": forward }[event.key];
			if (!button) return;
			event.preventDefault();
			document.activeElement.blur();
			button.click();
		}, true);

		let before;
		function frame(now) {
			if (playing) go(tick + Math.min(now - (before ?? now), 250) / 1000 * rate * speed.value, true);
			before = now;
			requestAnimationFrame(frame);
		}
		go(tick, playing);
		requestAnimationFrame(frame);
	};
})();
