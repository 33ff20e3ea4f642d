#include "io/numeral.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/table.h"

#define DIGITS "0123456789"

/* The length of the start of a number such as -12,345,678 whose thousands this mark parts; 0 if it parts
 * none. */
static size_t grouped_length(const char *cell, char mark) {
    const char *first = cell + strspn(cell, "+-"), *end = first + strspn(first, DIGITS), *at = end;
    if (end == first || end - first > 3 || *first == '0') return 0;
    while (*at == mark && strspn(at + 1, DIGITS) == 3) at += 4;
    return at > end ? (size_t)(at - cell) : 0;
}

char rn_decimal_mark(const char *cell) {
    const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ','),
               *last = !point || (comma && comma > point) ? comma : point;
    if (!last || grouped_length(cell, *last) == strlen(cell)) return 0;
    return *last;
}

/* Spaces that do not break, in UTF-8 and Latin-1, and the Swiss apostrophe part thousands too. */
static size_t spacer_length(const char *at) {
    static const char *const spacers[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xa0", "'"};
    for (size_t i = 0; i < sizeof spacers / sizeof *spacers; i++)
        if (*at == *spacers[i] && strncmp(at, spacers[i], strlen(spacers[i])) == 0) return strlen(spacers[i]);
    return 0;
}

bool rn_read_numeral(const char *cell, char mark, double *value) {
    if (rn_decimal_mark(cell)) mark = rn_decimal_mark(cell);
    const char other = mark == ',' ? '.' : ',', *grouped = cell + grouped_length(cell, other);
    char plain[RN_CELL_SIZE], *to = plain, *end;
    for (const char *at = cell; *at && to < plain + sizeof plain - 1;) {
        const size_t skipped = *at == other && at < grouped ? 1 : spacer_length(at);
        if (!skipped) *to++ = (char)(*at == mark ? '.' : *at == other ? '?' : *at);
        at += skipped ? skipped : 1;
    }
    *to = '\0';
    locale_t plain_c = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain_c) return false;
    *value = strtod_l(plain, &end, plain_c);
    freelocale(plain_c);
    return end > plain && !*end && isfinite(*value) && !strpbrk(plain, "xX");
}
