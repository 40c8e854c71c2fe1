/* Numbers as text that reads back exactly: see mane_text_service. */
#ifndef MANE_UTIL_NUMBER_TEXT_H
#define MANE_UTIL_NUMBER_TEXT_H

char *format_float(char *out, float number);
char *format_double(char *out, double number);

#endif
