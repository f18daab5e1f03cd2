/*
 * A UTF-8 locale that needs no files, for `gctrace top`.
 *
 * glibc reads every locale but "C" from the machine, where it may be missing or of another
 * version, and loads shared objects for some. So the static file stays in the C locale, and the
 * linker's --wrap sends here the calls by which ncurses and GLib learn of characters beyond ASCII.
 */
#include <glib.h>
#include <langinfo.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

/* static.mk finds the names by this macro. */
#define WRAP(name) __typeof__(name) __wrap_##name, __real_##name

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
WRAP(setlocale);
WRAP(nl_langinfo);
WRAP(iswprint);
WRAP(wcwidth);
WRAP(wctob);
WRAP(wcrtomb);

static atomic_bool is_utf8;

static bool environment_asks_for_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		const char *name = g_getenv(variables[i]);

		if (name && *name)
			return strcasestr(name, "UTF-8") || strcasestr(name, "UTF8");
	}
	return false;
}

char *__wrap_setlocale(int category, const char *name)
{
	if (category == LC_CTYPE && name && !*name)
		is_utf8 = environment_asks_for_utf8();
	return category == LC_CTYPE && is_utf8 ? "C.UTF-8" : "C";
}

char *__wrap_nl_langinfo(nl_item item)
{
	return item == CODESET && is_utf8 ? "UTF-8" : __real_nl_langinfo(item);
}

int __wrap_iswprint(wint_t character)
{
	if (!is_utf8)
		return __real_iswprint(character);
	return g_unichar_isdefined(character) && !g_unichar_iscntrl(character);
}

int __wrap_wcwidth(wchar_t character)
{
	if (!is_utf8 || !character)
		return __real_wcwidth(character);
	if (!__wrap_iswprint(character))
		return -1;
	return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int __wrap_wctob(wint_t character)
{
	return is_utf8 && character > 0x7f ? EOF : __real_wctob(character);
}

size_t __wrap_wcrtomb(char *bytes, wchar_t character, mbstate_t *state)
{
	if (!is_utf8 || !bytes)
		return __real_wcrtomb(bytes, character, state);
	return (size_t)g_unichar_to_utf8(character, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
