// The client joins a match and draws it. The folder game is made from the rules by entrain dev and entrain build.

import { readInput } from "./controls";
import { COIN_RADIUS, connect, EntrainError, HEIGHT, RUNNER_RADIUS, type Vec2, WIDTH } from "./game";

const canvas = document.getElementById("game") as HTMLCanvasElement;
canvas.width = WIDTH;
canvas.height = HEIGHT;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
pen.font = "16px system-ui, sans-serif";
pen.textAlign = "center";
pen.textBaseline = "middle";

const client = await connect();
requestAnimationFrame(frame);

function frame(now: number): void {
	try {
		client.setInput(readInput());
		client.update(now);
	} catch (error) {
		if (!(error instanceof EntrainError)) throw error;
		draw(`${error.reason || error.message}. Reload to play again.`);
		client.close();
		return;
	}
	draw(client.status === "playing" ? "Arrows or WASD to run, Space to dash" : `${client.status}…`);
	requestAnimationFrame(frame);
}

function draw(caption: string): void {
	const { coins, runners } = client.view;
	pen.fillStyle = "#16222e";
	pen.fillRect(0, 0, WIDTH, HEIGHT);
	text(caption, { x: WIDTH / 2, y: HEIGHT - 20 }, "#71869b");
	for (const [, coin] of coins) circle(coin.at, COIN_RADIUS, "#ffd24d");
	for (const [id, runner] of runners) {
		circle(runner.at, RUNNER_RADIUS, runners.owner(id) === client.player ? "#5ec8f2" : "#f0706a");
		text(String(runner.score), runner.at, "#16222e");
	}
}

function circle(at: Vec2, radius: number, colour: string): void {
	pen.fillStyle = colour;
	pen.beginPath();
	pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
	pen.fill();
}

function text(line: string, at: Vec2, colour: string): void {
	pen.fillStyle = colour;
	pen.fillText(line, at.x, at.y);
}
