/* Makes a shared libtiff of the system's static one, less the JBIG codec, whose library is under the GPL. */
#include <stdio.h>
#include <tiffio.h>

/* In place of tif_jbig.o. libtiff calls it for a file compressed so. */
int TIFFInitJBIG(TIFF *tiff, int scheme);
int TIFFInitJBIG(TIFF *tiff, int scheme) {
    (void)scheme;
    TIFFErrorExtR(tiff, "TIFF", "this build does not read JBIG");
    return 0;
}

/* The archive was compiled for programs, and expects stderr within its own file. The linker's --wrap points
 * it here. */
__attribute__((visibility("hidden"))) FILE *own_stderr __asm__("__wrap_stderr");
extern FILE *real_stderr __asm__("__real_stderr");

__attribute__((constructor)) static void find_stderr(void) { own_stderr = real_stderr; }
