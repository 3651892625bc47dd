// A C++ program that shares a client with the C files. It prints "ok", or the error of opening one.
#include <cstdio>
#include <memory>
#include <string>

#include "client.h"

int main() {
	const std::unique_ptr<everything_client> owner(new everything_client());
	everything_client *c = owner.get();
	if (const entrain_code code = everything_open_local(c, nullptr, nullptr)) {
		std::printf("code=%d %s\n", code, everything_last_error(c)->message);
		return 0;
	}
	if (const entrain_code code = frame(c)) {
		std::printf("code=%d %s\n", code, everything_last_error(c)->message);
		return everything_close(c);
	}
	const everything_echo echo{sample()};
	OK(c, everything_send_echo(c, &echo));
	frames(c, 100);
	const everything_box *box = everything_box_owned(&c->view.boxes, c->state.player, nullptr);
	CHECK(box && std::string(box->kinds.text.data, box->kinds.text.count).size() == 12);
	check_sample(&box->kinds);
	OK(c, everything_close(c));
	std::puts("ok");
}
