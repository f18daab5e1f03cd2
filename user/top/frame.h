/* What passes between top and its screen: pictures one way, and keys the other. */
#ifndef GCTRACE_TOP_FRAME_H
#define GCTRACE_TOP_FRAME_H

/* It joins the codes of enum colour. */
#define COLOUR_REVERSE 7

struct size {
	int width;
	int height;
};

/* Free it with g_free(). */
struct frame {
	struct size size;
	char text[]; /* UTF-8 lines as output/text/writer.h makes them, with its codes for colour */
};

enum key {
	PRESSED_NOTHING,
	PRESSED_UP,
	PRESSED_DOWN,
	PRESSED_PAGE_UP,
	PRESSED_PAGE_DOWN,
	PRESSED_HOME,
	PRESSED_END,
	PRESSED_LEFT,
	PRESSED_RIGHT,
	PRESSED_REVERSE,
	PRESSED_WINDOW,
	PRESSED_MESSAGES,
	PRESSED_ENTER,
	PRESSED_BACK,
	PRESSED_QUIT, /* also when the terminal has gone */
};

#endif
