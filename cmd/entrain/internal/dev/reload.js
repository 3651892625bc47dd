// Reloads the page when the game has been rebuilt, and shows why when it has not, or when the rules have panicked.
(() => {
	const version = document.currentScript.dataset.version;
	const notice = document.createElement("pre");
	notice.id = "entrain-notice";
	const common = "position:fixed;z-index:2147483647;margin:0;color:#fff;font:14px/1.5 ui-monospace,monospace;";
	const badge = `${common}left:8px;top:8px;padding:4px 10px;border-radius:4px;background:#000c;pointer-events:none`;
	const sheet = `${common}inset:0;padding:32px;border-top:6px solid #e5484d;background:#16161aee;overflow:auto;white-space:pre-wrap;user-select:text`;

	function show(text, style) {
		notice.textContent = text;
		notice.style.cssText = style;
		if (text) document.documentElement.append(notice);
		else notice.remove();
	}

	// TypeScript bindings tell of each error, whether or not the page catches it. The first panic stays on show.
	let panic = "";
	entrainDev.failed = ({ code, message }) => {
		if (panic || code !== "rules" && code !== "internal") return;
		panic = code === "rules" && !message.includes("\n") ? `${message}\nThe terminal has the server's account.` : message;
		show(panic, sheet);
	};

	// A match goes on after an edit, so this is the way to a new one.
	if (!entrainDev.replay) {
		const restart = document.createElement("button");
		restart.id = "entrain-restart";
		restart.textContent = "Start afresh";
		restart.title = "End every match, and forget the profiles, unless the server has a store of its own";
		restart.style.cssText = `${common}z-index:19;left:8px;bottom:8px;padding:2px 8px;border:0;border-radius:4px;font-size:12px;background:#000a;cursor:pointer`;
		restart.onclick = () => fetch("/_entrain/restart", { method: "POST" });
		addEventListener("DOMContentLoaded", () => document.documentElement.append(restart));
	}

	function connect() {
		const socket = new WebSocket(`${location.origin.replace("http", "ws")}/_entrain/state`);
		socket.onmessage = message => {
			const state = JSON.parse(message.data);
			if (state.version && state.version !== version) location.reload();
			else if (state.building) show("Building\u2026", badge);
			else show(state.problem || panic, sheet);
		};
		socket.onclose = () => {
			show("entrain dev has stopped", badge);
			setTimeout(connect, 1000);
		};
	}
	connect();
})();
