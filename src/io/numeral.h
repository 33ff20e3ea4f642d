/* Numbers as spreadsheets write them, with a point or a comma before the decimals and the other between
 * thousands. */
#ifndef RN_IO_NUMERAL_H
#define RN_IO_NUMERAL_H

/* The decimal mark that a cell shows beyond doubt, '.' or ','; 0 for 12, and for 1,234, which can be read
 * either way. */
char rn_decimal_mark(const char *cell);

/* `mark` settles the doubtful cells. False unless the cell is a finite number, whatever the locale. */
bool rn_read_numeral(const char *cell, char mark, double *value);

#endif
