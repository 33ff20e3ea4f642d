#include "io/flow_names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/try.h"
#include "io/codec.h"
#include "io/floats_file.h"
#include "io/folder.h"

static rn_status name_in_folder(const rn_video *video, int pair, rn_flow_names *names) {
    const char *folder = video->options->output, *name = rn_base_name(video->paths[pair]),
               *dot = strrchr(name, '.');
    return rn_add_line(video->context, &names->paths, &names->count, "%s%s%.*s.flo", folder,
                       *rn_base_name(folder) ? "/" : "", (int)(dot ? (size_t)(dot - name) : strlen(name)),
                       name);
}

/* The first %d, or %04d and the like, in a file's own name; NULL if there is none. */
static const char *find_number(const char *pattern) {
    for (const char *mark = rn_base_name(pattern); (mark = strchr(mark, '%')); mark++)
        if (mark[1] == 'd' || (mark[1] == '0' && mark[2] >= '1' && mark[2] <= '9' && mark[3] == 'd'))
            return mark;
    return NULL;
}

static rn_status name_by_number(const rn_video *video, int pair, rn_flow_names *names) {
    const char *pattern = video->options->output, *mark = find_number(pattern);
    if (mark)
        return rn_add_line(video->context, &names->paths, &names->count, "%.*s%0*d%s", (int)(mark - pattern),
                           pattern, (int)strtol(mark + 1, NULL, 10), pair, strchr(mark, 'd') + 1);
    if (video->count == 2) return rn_add_line(video->context, &names->paths, &names->count, "%s", pattern);
    return rn_fail(video->context, RN_ERROR_ARGUMENT,
                   "%s: one file holds one flow; for %d, name a folder or put %%04d in the file's own name",
                   pattern, video->count - 1);
}

static rn_status check_unlike(rn_context *context, const rn_flow_names *names) {
    const char *twins[2];
    RN_TRY(rn_find_twins(context, (const char *const *)names->paths, names->count, false, twins));
    if (!twins[0]) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT,
                   "%s: two frames have this name; number the flows, as in -o %%04d.flo", twins[0]);
}

/* Only an input with the same inode can be the same file, which spares looking at them all for each name. */
static rn_status check_free(const rn_video *video, const rn_flow_names *names) {
    const rn_video_options *options = video->options;
    ino_t *inodes = calloc((size_t)video->count, sizeof *inodes);
    if (!inodes) return rn_fail(video->context, RN_ERROR_MEMORY, "out of memory");
    struct stat about;
    for (int i = 0; i < video->count; i++) inodes[i] = stat(video->paths[i], &about) == 0 ? about.st_ino : 0;
    rn_status status = RN_OK;
    for (int pair = 0; pair < names->count && status == RN_OK; pair++) {
        const char *path = names->paths[pair];
        const bool exists = stat(path, &about) == 0;
        for (int i = 0; exists && i < video->count && status == RN_OK; i++)
            if (inodes[i] == about.st_ino)
                status = rn_check_not_input(video->context, path, video->paths + i, 1);
        if (status != RN_OK || (!exists && pair)) continue;
        rn_output trial;
        status = rn_output_open(video->context, &trial, path, options->force, &options->initial, 1);
        rn_output_end(video->context, &trial, RN_ERROR_CANCELLED);
    }
    free(inodes);
    return status;
}

rn_status rn_name_flows(const rn_video *video, rn_flow_names *names) {
    const char *output = video->options->output;
    const rn_encoder *encoder = rn_find_encoder(output);
    const bool to_folder =
        rn_is_folder(output) || (!strchr(rn_base_name(output), '.') && !find_number(output));
    *names = (rn_flow_names){0};
    if (!to_folder && !rn_names_floats(&rn_flo_format, output) && !(encoder && encoder->rendered))
        return rn_fail(video->context, RN_ERROR_ARGUMENT,
                       "%s: the name must end in .flo, .png, .jpg or .tif, or in / for a folder", output);
    for (int pair = 0; pair + 1 < video->count; pair++)
        RN_TRY((to_folder ? name_in_folder : name_by_number)(video, pair, names));
    RN_TRY(check_unlike(video->context, names));
    if (to_folder) RN_TRY(rn_make_folder(video->context, output, &names->made_folder));
    return check_free(video, names);
}

void rn_free_flow_names(rn_flow_names *names) {
    for (int i = 0; i < names->count; i++) free(names->paths[i]);
    free((void *)names->paths);
}
