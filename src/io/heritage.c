#include "io/heritage.h"

#include <math.h>

rn_status rn_read_heritage(rn_context *context, const rn_frames *frames, int reference,
                           rn_heritage *heritage) {
    const rn_input *input = &frames->input[reference];
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    const rn_status status = rn_open_input(rn_frame_path(frames, reference), &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    *heritage = (rn_heritage){.raw = !input->developed && !input->info.is_picture, .flat = frames->flat};
    rn_read_tags(file, (size_t)1 << 26, &heritage->tags);
    fclose(file);
    return heritage->tags.out_of_memory ? rn_fail(context, RN_ERROR_MEMORY, "out of memory") : RN_OK;
}

void rn_bequeath(const rn_heritage *heritage, const rn_camera *camera, const rn_framing *framing,
                 float headroom, rn_writer *writer) {
    const rn_tags *tags = &heritage->tags;
    const bool rendered = writer->encoder->rendered;
    writer->camera = *camera;
    writer->camera.colour.baseline_exposure +=
        log2f(rendered ? rn_shown_headroom(&writer->render, headroom) : headroom);
    rn_carry_exif(tags, &writer->tags);
    if (rendered || !heritage->raw) return;
    rn_carry_dng_tags(tags, framing->whole && headroom == 1, &writer->tags);
    if (!framing->whole) return;
    rn_carry_lens_opcodes(tags, heritage->flat, &writer->tags);
    if (rn_find_tag(tags, RN_MAIN, TIFFTAG_DEFAULTCROPSIZE)) rn_put_crop(framing->shown, &writer->tags);
}

rn_status rn_finish_result(rn_context *context, rn_writer *writer, const rn_merge_summary *summary) {
    if (!writer->encoder->rendered) rn_put_noise(&summary->result_noise, 3, &writer->tags);
    return rn_writer_finish(context, writer);
}
