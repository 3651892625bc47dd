// A whole client of dots. Run it with: entrain dev ./examples/dots --client web
import { connect } from "./game";

const canvas = document.getElementById("field") as HTMLCanvasElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;

const held = new Set<string>();
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
const axis = (less: string, more: string) => Number(held.has(more)) - Number(held.has(less));

const client = await connect();

requestAnimationFrame(function frame(now) {
	client.setInput({ dx: axis("ArrowLeft", "ArrowRight"), dy: axis("ArrowUp", "ArrowDown") });
	client.update(now); // throws once the match is over, which ends the loop

	pen.clearRect(0, 0, 600, 600);
	for (const [id, dot] of client.view.dots) {
		pen.fillStyle = client.view.dots.owner(id) === client.player ? "gold" : "skyblue";
		pen.beginPath();
		pen.arc(300 + dot.x, 300 + dot.y, 20, 0, 2 * Math.PI);
		pen.fill();
	}
	requestAnimationFrame(frame);
});
