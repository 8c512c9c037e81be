// The Rng's C interface, which is all that the WebAssembly module exports. docs/reference/rng.md
// specifies the results.
//
// Text is UTF-8 with a size, and needs no final zero. A key is 32 bytes. Each function leaves its
// result or its error message in `out`, and keeps no pointer that it was given. Threads may not
// share a RandenRng or a RandenResult without a lock. A forked child must not draw from its
// parent's Rng, and it is for the caller to see to that.
#pragma once

// NOLINTBEGIN(modernize-deprecated-headers, modernize-use-using): this is C.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// These are gRPC's numbers.
enum {
  RANDEN_OK = 0,
  RANDEN_INVALID = 3,
  // The job needs a key that wasn't given: a record has yet to be exported, say.
  RANDEN_NEEDS_KEY = 9,
  RANDEN_DIVERGED = 10,
};

// Start with all zeros, and use it for any number of calls. `data` is aligned for any number, and
// lasts until the next call. In WebAssembly the fields are at offsets 0, 4, 8 and 12.
typedef struct {
  // The same as the function returns, if it returns a code.
  int32_t code;
  uint32_t size;
  uint8_t* data;
  uint32_t capacity;
} RandenResult;

// Wipes and frees the data. The result may be used again.
void randen_result_clear(RandenResult* out);

// Zeroed memory, for a host that has to put its arguments into the module's. Freeing wipes it.
void* randen_alloc(uint32_t size);
void randen_free(void* memory, uint32_t size);

// Sessions

// The token of a seed and a key id, which may be empty.
int32_t randen_token_new(const char* seed, uint32_t seed_size, const char* key_id,
                         uint32_t key_id_size, RandenResult* out);
// Checks a token, and gives JSON: {"token", "kind", "key_id", "path": [...], "draw"}. All are
// strings, and "token" has no white space around it.
int32_t randen_token_describe(const char* token, uint32_t token_size, RandenResult* out);
int32_t randen_token_child(const char* token, uint32_t token_size, const char* name,
                           uint32_t name_size, RandenResult* out);
int32_t randen_token_at(const char* token, uint32_t token_size, uint64_t draw, RandenResult* out);
// The token of the session whose first 32 bytes, by GetBytes, are the key of this session's Rng.
int32_t randen_token_of_rng_key(const char* token, uint32_t token_size, RandenResult* out);
// For rngs(): `count` seeds of 32 letters, back to back, from the seed that OpenSession just gave.
int32_t randen_rng_seeds(const char* seed, uint32_t seed_size, uint32_t count, RandenResult* out);

// Opening an Rng. These return null on an error. `key` may be null if the session has no key id.

typedef struct RandenRng RandenRng;

RandenRng* randen_rng_open(const char* token, uint32_t token_size, const uint8_t* key,
                           RandenResult* out);
// Quicker, as it has no token to check. With no key id and no key, this is Rng.from_seed.
RandenRng* randen_rng_open_seed(const char* seed, uint32_t seed_size, const char* key_id,
                                uint32_t key_id_size, const uint8_t* key, RandenResult* out);
// A draw that differs from the record is RANDEN_DIVERGED, unless `go_on` is 1.
RandenRng* randen_rng_replay(const char* record, uint32_t record_size, int32_t go_on,
                             RandenResult* out);
// Wipes and frees the Rng with its children, and wipes what is left in `out`. Either may be null.
void randen_rng_free(RandenRng* rng, RandenResult* out);

// Drawing. A `name` is 0 for the Rng itself, or what randen_rng_child returned.

// Returns 0 on an error.
uint32_t randen_rng_child(RandenRng* rng, uint32_t name, const char* child, uint32_t child_size,
                          RandenResult* out);

// JSON: [{"id", "name", "result", "parameters": [{"name", "type", "required"}]}]. Ids never change.
// A result is "bytes", "integers", "reals", "singles" or "texts", and a type is "integer", "real",
// "vector" or "text".
int32_t randen_rng_kinds(RandenResult* out);

enum { RANDEN_DEFAULT, RANDEN_INTEGER, RANDEN_REAL, RANDEN_INTEGERS, RANDEN_REALS, RANDEN_TEXT };

// It takes 16 bytes everywhere, with the fields at offsets 0, 4 and 8.
typedef struct {
  uint32_t type;
  // The entries of an array, which must be aligned, or the bytes of a text.
  uint32_t size;
  union {
    int64_t integer;
    double real;
    const void* data;
  };
} RandenArgument;

// Gives `count` values as an array of uint8_t, int64_t, double or float, or as texts that are each
// followed by the byte 255. An array for a parameter that is one number has an entry for each
// value. Arguments that are left off the end get their defaults.
int32_t randen_rng_draw(RandenRng* rng, uint32_t name, uint32_t kind, uint32_t count,
                        const RandenArgument* arguments, uint32_t argument_count,
                        RandenResult* out);

int32_t randen_rng_token(const RandenRng* rng, RandenResult* out);
int32_t randen_rng_commitment(const RandenRng* rng, RandenResult* out);
// The record so far. If `exported` is 1 it has the key in it, and is a secret.
int32_t randen_rng_record(const RandenRng* rng, int32_t exported, RandenResult* out);
// RANDEN_DIVERGED if this is a replay that has diverged, or has recorded draws left.
int32_t randen_rng_finish(const RandenRng* rng, RandenResult* out);

// Records

int32_t randen_record_token(const char* record, uint32_t record_size, RandenResult* out);
// Checks the record against the key of its token's Rng. `key` may be null as above.
int32_t randen_record_export(const char* record, uint32_t record_size, const uint8_t* key,
                             RandenResult* out);
// An exported record's draws and values: a table, or JSON if `json` is 1.
int32_t randen_record_show(const char* record, uint32_t record_size, int32_t json,
                           RandenResult* out);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-deprecated-headers, modernize-use-using)
