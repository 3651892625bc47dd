"use strict";

// Names come from players. They reach the page only as text nodes, by append.
function element(tag, ...children) {
  const e = document.createElement(tag);
  e.append(...children);
  return e;
}

const ms = (nanoseconds, digits) => (nanoseconds / 1e6).toFixed(digits) + " ms";
const percent = share => (100 * share).toFixed(1) + "%";
const kB = bytes => Math.round(bytes / 1000).toLocaleString() + " kB";
const count = (n, thing) => `${n} ${thing}${n === 1 ? "" : "s"}`;

const columns = {
  "Player": p => p.Identity.Name || `player ${p.Player}`,
  "Account": p => p.Identity.Account,
  "Link": p => p.Bot ? "bot" : p.Connected ? p.Transport : "dropped",
  "Round trip": p => ms(p.RTT, 0),
  "Loss": p => percent(p.Loss),
  "Late inputs": p => percent(p.LateInputs / Math.max(p.Inputs, 1)),
  "Clamped rewinds": p => `${p.ClampedRewinds} of ${p.Rewinds}`,
  "Corrections": p => p.Corrections,
  "Desyncs": p => p.Desyncs,
  "Received": p => kB(p.BytesIn),
  "Sent": p => kB(p.BytesOut),
};

function playerRow(p) {
  const row = element("tr", ...Object.values(columns).map((cell, i) => element("td", p.Bot && i > 2 ? "" : cell(p))));
  row.title = p.Desync;
  return row;
}

function roomSection(room) {
  const s = room.Stats, players = s.Players ?? [];
  const facts = [
    room.Kind, s.Mode, room.Private && "private", room.Persistent && "persistent",
    `${players.length} of ${s.MaxPlayers} seats`, count(s.Spectators, "spectator"),
    s.Started ? `tick ${s.Tick}` : "waiting for players",
    `${ms(s.Busy / Math.max(s.Ticks, 1), 2)} a tick`, count(s.LateTicks, "late tick"),
    s.Speed < 1 && `overloaded: runs at ${Math.floor(s.Speed * 100)}% speed`,
    `open since ${new Date(room.Opened).toLocaleTimeString()}`,
  ];
  const head = element("tr", ...Object.keys(columns).map(name => element("th", name)));
  return element("section",
    element("h2", room.Name),
    element("p", facts.filter(Boolean).join(" · ")),
    element("table", head, ...players.map(playerRow)));
}

async function refresh() {
  const summary = document.getElementById("summary");
  try {
    const status = await (await fetch("status.json")).json();
    const rooms = status.Rooms ?? [];
    const people = rooms.flatMap(r => r.Stats.Players ?? []).filter(p => !p.Bot).length;
    const trouble = [status.Draining && "draining", !status.Connected && "the room directory is away"].filter(Boolean);
    summary.textContent = [count(rooms.length, "room"), count(people, "player"), count(status.Nodes, "node"), ...trouble].join(" · ");
    summary.classList.toggle("trouble", trouble.length > 0);
    document.getElementById("rooms").replaceChildren(...rooms.map(roomSection));
  } catch {
    summary.textContent = "The node does not answer.";
    summary.classList.add("trouble");
  }
  setTimeout(refresh, 1000);
}

refresh();
