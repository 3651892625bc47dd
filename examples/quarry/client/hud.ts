// The heads-up display, which is plain HTML over the canvas. Players' names go into it only as text.

import { Vector3 } from "three";
import type { Client, GameEvent, Soldier, Truck, World } from "./game";
import { BLUE, BOARD_REACH, MAX_HEALTH, ON_FOOT, RED, RESTOCK_TICKS, TICK_RATE } from "./game";
import type { Page } from "./game/kit";
import type { Replay } from "./killcam";
import { owned } from "./rows";

const byID = (id: string) => document.getElementById(id) as HTMLElement;

export const hud = byID("hud");

const TEAMS = ["", "red", "blue"];
const RESULTS = ["A draw", "Red wins", "Blue wins"];
const SEATS = ["on-foot", "driver", "gunner"];

export function showHud(client: Client, page: Page, replay: Replay | undefined): void {
	const { view, player } = client;
	const [me, { round }] = [owned(view.soldiers, player), view];
	const seconds = Math.ceil(round.left / TICK_RATE);
	const mode = replay ? "kill-cam" : !me ? "watching" : me.health === 0 ? "dead" : SEATS[me.seat];
	if (hud.dataset.mode !== mode) hud.dataset.mode = mode;

	write("red", round.score[RED]);
	write("blue", round.score[BLUE]);
	write("clock", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
	write("health", me?.health);
	byID("vitals").style.cssText = me ? `--health: ${me.health / MAX_HEALTH}; --grenade: ${1 - me.restock / RESTOCK_TICKS}` : "";
	write("prompt", me?.health && canBoard(view, me) ? `${page.touch ? "Use" : "F"}: get into the truck` : "");
	if (replay)
		write("killer", replay.death.cause === player ? "Your own grenade" : `Killed by ${nameOf(view, replay.death.cause).textContent}`);
	for (const event of client.events) announce(client, event);

	byID("board").hidden = !(page.down("Tab") || round.over || mode === "dead") || mode === "kill-cam";
	showBoard(client);
}

function announce({ view, player }: Client, { type, value, cause }: GameEvent): void {
	if (type === "Hurt" && value.victim === player) {
		byID("wound").animate({ opacity: [1, 0] }, 600);
	} else if (type === "Hurt") {
		byID("hit").classList.toggle("headshot", value.headshot);
		byID("hit").animate({ opacity: [1, 1, 0], scale: [value.headshot ? 2 : 1.4, 1, 1] }, 400);
	} else if (type === "Killed") {
		const how = cause === value.victim ? [" blew up"] : [value.headshot ? " headshot " : " killed ", nameOf(view, value.victim)];
		const line = element("li", cause === player || value.victim === player ? "mine" : "", nameOf(view, cause), ...how);
		line.onanimationend = () => line.remove();
		byID("feed").prepend(line);
	}
}

let shownLines = "";

function showBoard({ view, player }: Client): void {
	const { round, players, map } = view;
	write("result", round.over ? RESULTS[round.winner] : "");
	write("map", map.name);
	const totals = owned(players, player)?.totals;
	for (const [name, count] of Object.entries(totals ?? {})) write(name, count);

	const lines = [...players].map(([id, row]) => ({ ...row, mine: players.owner(id) === player })).sort((a, b) => b.kills - a.kills);
	const summary = JSON.stringify(lines);
	if (summary === shownLines) return;
	shownLines = summary;
	for (const side of [RED, BLUE]) {
		const items = lines
			.filter(({ team }) => team === side)
			.map(({ name, kills, deaths, mine }) => element("li", mine ? "mine" : "", element("span", "", name), `${kills} / ${deaths}`));
		byID(`${TEAMS[side]}-team`).replaceChildren(...items);
	}
}

function canBoard({ trucks }: World, me: Soldier): boolean {
	const at = new Vector3().copy(me.body.pos);
	const hasSeat = ({ driver, gunner, team }: Truck) => (team === me.team ? !driver || !gunner : !driver && !gunner);
	return me.seat === ON_FOOT && [...trucks].some(([, truck]) => hasSeat(truck) && at.distanceTo(truck.body.pos) <= BOARD_REACH);
}

function nameOf({ players }: World, player: number): HTMLElement {
	const row = owned(players, player);
	return element("b", TEAMS[row?.team ?? 0] ?? "", row?.name ?? "someone");
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
	const made = Object.assign(document.createElement(tag), { className });
	made.append(...children);
	return made;
}

function write(id: string, value: string | number = ""): void {
	if (byID(id).textContent !== String(value)) byID(id).textContent = String(value);
}
