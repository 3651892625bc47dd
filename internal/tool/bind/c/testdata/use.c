/* Uses the headers of package awkward, as C and as C++. It is only compiled. */
#include <errno.h>
#include <time.h>
#ifdef _WIN32
#include <windows.h>
#endif

#include "awkward.h"
#include "time_.h"

int64_t use(awkward_client *c, time_client *bare) {
	const awkward_client_ *row = awkward_client_get(&c->view.default_.switch_, 1);
	const awkward_größe size = c->view.default_.union_.data[0][1];
	const awkward_volume volume = sizeof AWKWARD_GAME_NAME_ + sizeof AWKWARD_GAME_VERSION;
	if (awkward_send_volume(c, &volume) || awkward_send_close(c) || time_update(bare) || size == AWKWARD_KLEIN) {
		return -AWKWARD_DEBT * -AWKWARD_FAR + AWKWARD_UNIT;
	}
	return row->errno_ + row->near_ + row->min + row->max + row->int32_t_ + c->events.data[0].value.event->type;
}
