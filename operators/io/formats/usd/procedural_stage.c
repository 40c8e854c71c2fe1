#include "usd/procedural_stage.h"

#include "usd/identifier.h"
#include "usd/text_layer.h"
#include "usd/usd_write.h"

const char *character_name(mane_call *call, size_t index) {
    return index ? scratch_format(call, "character%zu", index + 1) : "character";
}

static void put_string(output *out, const char *text) {
    put_text(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == 0x7f) {
            put_text(out, scratch_format(out->call, "\\%03o", *at));
        } else {
            put_bytes(out, "\\", *at == '"' || *at == '\\');
            put_bytes(out, at, 1);
        }
    }
    put_text(out, "\"");
}

/* A file in the folder beside the stage. */
static void put_asset(output *out, const char *name) {
    const char *slash = strrchr(out->path, '/');
    const char *stage = slash ? slash + 1 : out->path;
    const char *quote = strchr(stage, '@') ? "@@@" : "@";
    put_text(out, scratch_format(out->call, "%s./%s" STAGE_FOLDER_SUFFIX "/%s%s", quote, stage,
                                 name, quote));
}

static output *begin_primvar(output *out, const char *type, const char *name) {
    put_text(out, scratch_format(out->call, "\n        %s primvars:%s = ", type, name));
    return out;
}

static void put_strings(output *out, const char *const *texts, size_t count) {
    put_text(out, "[");
    for (size_t i = 0; i < count; i++) {
        put_text(out, i ? ", " : "");
        put_string(out, texts[i]);
    }
    put_text(out, "]");
}

static void put_characters(output *out, const stage_contents *contents) {
    for (size_t i = 0; i < contents->character_count; i++) {
        const char *name = character_name(out->call, i);
        put_text(out, scratch_format(out->call, "    def \"%s\" (prepend references = ", name));
        put_asset(out, scratch_format(out->call, "%s%s", name, contents->extension));
        put_text(out, ")\n    {\n    }\n\n");
    }
}

static void put_mesh_links(output *out, const char *root, size_t count) {
    put_text(begin_primvar(out, "rel", "maneMeshes"), "[");
    for (size_t i = 0; i < count; i++) {
        put_text(out, scratch_format(out->call, "%s</%s/%s>", i ? ", " : "", root,
                                     character_name(out->call, i)));
    }
    put_text(out, "]");
}

/* Hydra has no notion of the frame, and this way a layer's offset retimes the hair too. */
static void put_frames(target *file) {
    output *out = begin_primvar(&file->out, "double", "maneFrame.timeSamples");
    put_text(out, "{\n");
    for (size_t i = 0; i < file->frame_count; i++) {
        put_text(out, "            ");
        put_double(out, file->frames[i]);
        put_text(out, ": ");
        put_double(out, file->frames[i]);
        put_text(out, ",\n");
    }
    put_text(out, "        }");
}

static void put_procedural(target *file, const stage_contents *contents, const char *root) {
    output *out = &file->out;
    put_text(out, "    def GenerativeProcedural \"groom\" (prepend apiSchemas = "
                  "[\"HydraGenerativeProceduralAPI\"])\n    {");
    put_string(begin_primvar(out, "token", "hdGp:proceduralType"), "Mane");
    put_asset(begin_primvar(out, "asset", "maneGraph"), STAGE_GRAPH);
    put_string(begin_primvar(out, "string", "maneOrigin"), contents->origin);
    put_strings(begin_primvar(out, "string[]", "maneOverrides"), contents->graph.overrides,
                contents->graph.override_count);
    put_string(begin_primvar(out, "string", "maneOutput"), contents->output);
    put_strings(begin_primvar(out, "string[]", "maneReplaced"), contents->replaced,
                contents->replaced_count);
    put_asset(begin_primvar(out, "asset", "maneBake"), STAGE_BAKE);
    put_mesh_links(out, root, contents->character_count);
    put_string(begin_primvar(out, "string", "maneAttributes"),
               mane_param_text(out->call, "attributes"));
    put_string(begin_primvar(out, "token", "maneBasis"), usd_basis_name(file->basis));
    put_frames(file);
    put_text(out, "\n    }\n");
}

void put_stage(target *file, const stage_contents *contents) {
    char root[USD_NAME_SIZE];
    make_identifier(file->out.call, root, sizeof root, *file->name ? file->name : "hair");
    usd_prim prim = describe_layer(file, root);
    prim.type = "Xform";
    begin_usda(&file->out, &prim);
    put_characters(&file->out, contents);
    put_procedural(file, contents, root);
    put_text(&file->out, "}\n");
}
