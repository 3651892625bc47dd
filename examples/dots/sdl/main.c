/*
 * The client of dots in C, drawn with SDL2. Build it in this folder:
 *
 *	entrain bind --target c .. -o native
 *	cc main.c -o dots -I native -L native -l entrain_dots -Wl,-rpath,'$ORIGIN/native' $(sdl2-config --cflags --libs) -lm
 *
 * Start a server with "go run ../server", and then "./dots [URL]" for each player. The arrows steer, and Escape leaves.
 */
#include <SDL.h>
#include <math.h>
#include <stdio.h>

#include "dots.h"

enum { SIZE = 600, RADIUS = 20 };

static const SDL_Color night = {22, 29, 48, 255}, gold = {255, 215, 0, 255}, sky = {135, 206, 235, 255};

static bool wants_to_leave(void) {
	SDL_Event event;
	while (SDL_PollEvent(&event)) {
		if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) {
			return true;
		}
	}
	return false;
}

static dots_input read_input(void) {
	const Uint8 *down = SDL_GetKeyboardState(NULL);
	return (dots_input){
		.dx = (int8_t)(down[SDL_SCANCODE_RIGHT] - down[SDL_SCANCODE_LEFT]),
		.dy = (int8_t)(down[SDL_SCANCODE_DOWN] - down[SDL_SCANCODE_UP]),
	};
}

static void draw_dot(SDL_Renderer *renderer, const dots_dot *dot, SDL_Color colour) {
	const int x = SIZE / 2 + (int)lroundf(dot->x), y = SIZE / 2 + (int)lroundf(dot->y);
	SDL_SetRenderDrawColor(renderer, colour.r, colour.g, colour.b, colour.a);
	for (int dy = 1 - RADIUS; dy < RADIUS; dy++) {
		const int dx = (int)sqrt(RADIUS * RADIUS - dy * dy - 1);
		SDL_RenderDrawLine(renderer, x - dx, y + dy, x + dx, y + dy);
	}
}

static void draw(SDL_Renderer *renderer, const dots_client *client) {
	const dots_dot_table *dots = &client->view.dots;
	SDL_SetRenderDrawColor(renderer, night.r, night.g, night.b, night.a);
	SDL_RenderClear(renderer);
	for (size_t i = 0; i < dots->count; i++) {
		draw_dot(renderer, &dots->rows[i], dots->owners[i] == client->state.player ? gold : sky);
	}
	SDL_RenderPresent(renderer);
}

/* Plays until the player leaves, and then returns ENTRAIN_OK, or until the match is over. */
static entrain_code play(SDL_Renderer *renderer, const char *url) {
	dots_client client = {0};
	entrain_code code = dots_open(&client, &(entrain_server){.url = entrain_text(url)}, NULL);
	while (code == ENTRAIN_OK && !wants_to_leave()) {
		const dots_input input = read_input();
		dots_set_input(&client, &input);
		code = dots_update(&client);
		draw(renderer, &client);
	}
	if (code != ENTRAIN_OK) {
		fprintf(stderr, "%s\n", dots_last_error(&client)->message);
	}
	dots_close(&client);
	return code;
}

int main(int argc, char **argv) {
	SDL_Window *window = NULL;
	SDL_Renderer *renderer = NULL;
	SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
	SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1"); /* SDL's lack SA_ONSTACK, which Go needs of every handler */
	if (SDL_Init(SDL_INIT_VIDEO) != 0 || SDL_CreateWindowAndRenderer(SIZE, SIZE, 0, &window, &renderer) != 0) {
		fprintf(stderr, "%s\n", SDL_GetError());
		return 1;
	}
	SDL_SetWindowTitle(window, DOTS_GAME_NAME);
	const entrain_code code = play(renderer, argc > 1 ? argv[1] : "http://127.0.0.1:8080/");
	SDL_DestroyRenderer(renderer);
	SDL_DestroyWindow(window);
	SDL_Quit();
	return code != ENTRAIN_OK;
}
