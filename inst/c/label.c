/* Arrays of entries are sorted in strcmp() order. */
struct entry {
  const char* text;
  double index;
};

struct mapping {
  const char* from;
  const char* to; /* NULL if `from` is whitespace */
};

static const struct entry* find_entry(const char* text,
                                      const struct entry* entries,
                                      size_t count) {
  while (count > 0) {
    const size_t half = count / 2;
    const int order = strcmp(text, entries[half].text);
    if (order == 0) return &entries[half];
    if (order > 0) entries += half + 1;
    count = order > 0 ? count - half - 1 : half;
  }
  return NULL;
}

/* Writes `text` to `key`, trimmed and in lower case. Returns 0 if that needs
   more than `capacity` bytes. A null `from` terminates `mappings`. */
static int normalize_label(const char* text, const struct mapping* mappings,
                           char* key, size_t capacity) {
  size_t length = 0;
  size_t trimmed_length = 0;
  while (*text != '\0') {
    const struct mapping* mapping = mappings;
    const char* output = text;
    size_t input_size = 1;
    size_t output_size;
    int is_space = 0;
    while (mapping->from && strncmp(text, mapping->from, strlen(mapping->from)))
      ++mapping;
    if (mapping->from) input_size = strlen(mapping->from);
    output_size = input_size;
    if (mapping->from && mapping->to) {
      output = mapping->to;
      output_size = strlen(output);
    } else if (mapping->from) {
      is_space = 1;
    }
    text += input_size;
    if (is_space && length == 0) continue;
    if (length + output_size < capacity)
      memcpy(key + length, output, output_size);
    length += output_size;
    if (!is_space) trimmed_length = length;
    if (trimmed_length >= capacity) return 0;
  }
  key[trimmed_length] = '\0';
  return 1;
}

/* Returns the index of `text` in `labels`, or else that of its normalized form
   in `keys`, or else 0. Returns NAN if `text` is NULL. */
static double find_label(const char* text, const struct entry* labels,
                         size_t label_count, const struct entry* keys,
                         size_t key_count, const struct mapping* mappings) {
  char key[MAX_KEY_BYTES + 1];
  const struct entry* match;
  if (text == NULL) return NAN;
  match = find_entry(text, labels, label_count);
  if (match == NULL && normalize_label(text, mappings, key, sizeof key))
    match = find_entry(key, keys, key_count);
  return match ? match->index : 0;
}
