/* The XDMF file through which ParaView and VisIt open a result. They know no complex numbers. */
#include "app/tasks/field/job.h"

#include "io/text/ini.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MARK[] = "<!-- Written by halogrid, which replaces it. -->";
enum { MOST_COMPONENTS = 100, NO_AXIS = -1 };

typedef struct {
    FILE *out;
    const char *file; /* of the result, without its folder */
    hg_h5_array field;
    int component_axis;
    int axes;
    int64_t extents[3];
} description;

static void print_numbers(FILE *out, const int64_t *numbers, int count) {
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%" PRId64, i ? " " : "", numbers[i]);
}

static void print_dataset(const description *d, const char *path, const hg_h5_array *array) {
    fprintf(d->out,
            "    <DataItem Format=\"HDF\" NumberType=\"Float\" Precision=\"%zu\" Dimensions=\"",
            hg_h5_type_bytes(array->type));
    print_numbers(d->out, array->shape, array->axes);
    fputs("\">", d->out);
    for (const char *c = d->file; *c; c++)
        fprintf(d->out, strchr("<>&", *c) ? "&#%d;" : "%c", *c);
    fprintf(d->out, ":%s</DataItem>\n", path);
}

/* One scalar: a component of the field, or of its derivative along an axis. */
static void print_attribute(const description *d, int derivative, int component) {
    const int lead = derivative != NO_AXIS;
    const char *path = lead ? "/gradient" : "/field";
    hg_h5_array array = {d->field.type, d->field.axes + lead, {d->axes}};
    memcpy(array.shape + lead, d->field.shape, (size_t)d->field.axes * sizeof *array.shape);
    fprintf(d->out, "   <Attribute AttributeType=\"Scalar\" Center=\"Node\" Name=\"%s", path + 1);
    if (lead)
        fprintf(d->out, "_along_%d", derivative);
    if (d->component_axis != NO_AXIS)
        fprintf(d->out, "_%d", component);
    fputs("\">\n", d->out);
    if (array.axes > d->axes) {
        int64_t slab[3 * HG_H5_MAX_AXES]; /* starts, strides and counts */
        for (int axis = 0; axis < array.axes; axis++) {
            const bool is_component = axis >= lead && axis - lead == d->component_axis;
            slab[axis] = axis < lead ? derivative : is_component * component;
            slab[array.axes + axis] = 1;
            slab[2 * array.axes + axis] = axis < lead || is_component ? 1 : array.shape[axis];
        }
        fputs("    <DataItem ItemType=\"HyperSlab\" Dimensions=\"", d->out);
        print_numbers(d->out, d->extents, d->axes);
        fprintf(d->out, "\">\n    <DataItem Format=\"XML\" Dimensions=\"3 %d\">", array.axes);
        print_numbers(d->out, slab, 3 * array.axes);
        fputs("</DataItem>\n", d->out);
    }
    print_dataset(d, path, &array);
    fprintf(d->out, "%s   </Attribute>\n", array.axes > d->axes ? "    </DataItem>\n" : "");
}

static void print_geometry(const description *d, const hg_config *config) {
    const hg_poisson_keys *keys = &config->poisson;
    const bool has_box = hg_config_uses(config, &keys->box);
    fprintf(d->out, "   <Topology TopologyType=\"%dDCoRectMesh\" Dimensions=\"", d->axes);
    print_numbers(d->out, d->extents, d->axes);
    fprintf(d->out, "\"/>\n   <Geometry GeometryType=\"ORIGIN_DXDY%s\">\n",
            d->axes == 3 ? "DZ" : "");
    for (int is_spacing = 0; is_spacing < 2; is_spacing++) {
        fprintf(d->out, "    <DataItem Format=\"XML\" Precision=\"8\" Dimensions=\"%d\">", d->axes);
        for (int axis = 0; axis < d->axes; axis++) {
            const double spacing =
                has_box ? keys->box.values[axis % keys->box.count] / (double)d->extents[axis] : 1;
            const bool has_wall =
                has_box && keys->boundary.values[axis % keys->boundary.count] != HG_PERIODIC;
            fprintf(d->out, "%s%s", axis ? " " : "",
                    hg_format_real(is_spacing ? spacing : has_wall * spacing / 2).text);
        }
        fputs("</DataItem>\n", d->out);
    }
    fputs("   </Geometry>\n", d->out);
}

static void print_description(const description *d, const hg_config *config, bool has_gradient) {
    const int64_t components = d->component_axis == NO_AXIS ? 1 : d->field.shape[d->component_axis];
    fprintf(d->out,
            "<?xml version=\"1.0\"?>\n%s\n<Xdmf Version=\"2.0\">\n <Domain>\n  <Grid "
            "Name=\"halogrid\" GridType=\"Uniform\">\n",
            MARK);
    print_geometry(d, config);
    for (int derivative = NO_AXIS; derivative < has_gradient * d->axes; derivative++)
        for (int component = 0; component < HG_MIN(components, MOST_COMPONENTS); component++)
            print_attribute(d, derivative, component);
    fputs("  </Grid>\n </Domain>\n</Xdmf>\n", d->out);
}

static hg_status publish(hg_pool *pool, const char *path, const char *text) {
    char *present = NULL;
    if (access(path, F_OK) == 0) {
        HG_TRY(hg_read_text(pool, path, 1, &present));
        if (strcmp(present, text) == 0)
            return HG_OK;
        if (*present && !strstr(present, MARK))
            return hg_fail(pool->context, HG_BAD_INPUT, "%s is not halogrid's, and was kept", path);
    }
    FILE *file = fopen(path, "w");
    const bool is_written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && is_written)
        return HG_OK;
    return hg_fail(pool->context, HG_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

hg_status hg_write_xdmf(const hg_job *job, hg_pool *pool) {
    const char *result = job->config->run.output;
    const char *slash = strrchr(result, '/');
    description d = {.file = slash ? slash + 1 : result, .component_axis = NO_AXIS};
    if (!hg_h5_has(result, "/field"))
        return HG_OK;
    HG_TRY(hg_h5_describe(pool->context, result, "/field", &d.field));
    char *place = NULL;
    if (hg_h5_read_text(pool, result, "/field", "components", &place) == HG_OK)
        d.component_axis = strcmp(place, "first") == 0 ? 0 : d.field.axes - 1;
    if (d.field.type >= HG_H5_COMPLEX_FLOAT || d.field.axes - (place != NULL) > 3)
        return HG_OK;
    for (int axis = 0; axis < d.field.axes; axis++)
        if (axis != d.component_axis)
            d.extents[d.axes++] = d.field.shape[axis];

    const size_t length = strlen(result);
    const bool has_suffix = length > 3 && strcmp(result + length - 3, ".h5") == 0;
    char *path = NULL;
    HG_TRY(HG_ALLOCATE(pool, HG_HOST, path, length + sizeof ".xdmf"));
    snprintf(path, length + sizeof ".xdmf", "%.*s.xdmf", (int)length - 3 * has_suffix, result);
    char *text = NULL;
    size_t bytes = 0;
    d.out = open_memstream(&text, &bytes);
    if (d.out)
        print_description(&d, job->config, hg_h5_has(result, "/gradient"));
    const hg_status status =
        d.out && fclose(d.out) == 0
            ? publish(pool, path, text)
            : hg_fail(pool->context, HG_SYSTEM, "there is no memory for %s", path);
    free(text);
    return status;
}
