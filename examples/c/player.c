// Lays words across each other, in random order, until one attempt uses the whole rack.
// It knows only the letters A to Z. Run it with: scrabble-ref play examples/c greedy
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 300, LONGEST = 8, MOST_TILES = 200, SIDE = 2 * MOST_TILES + 4 };

typedef struct { char letters[LONGEST + 1]; } Word;
typedef struct { int count[26]; } Tiles;

static char message[1 << 16]; // the last line that the referee sent
static Word *words, *fitting; // all the words, and those that the rack can spell
static int word_count, fitting_count;

static char board[SIDE * SIDE]; // a square is row * SIDE + column, and holds 0 if it is empty
static int laid[MOST_TILES], laid_count;

// Where the value of a key starts. The referee writes no spaces, so little of JSON is needed.
static const char *value(const char *key) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    return strstr(message, quoted) + strlen(quoted);
}

static bool received(const char *type) { return !strncmp(value("type") + 1, type, strlen(type)); }

static void receive(void) {
    if (!fgets(message, sizeof message, stdin) || received("over")) exit(0);
}

static void ask(const char *request) {
    puts(request);
    fflush(stdout);
    receive();
}

static void read_words(void) {
    char path[4096], line[256];
    int length = 0, room = 0, shortest = atoi(value("min_word_length"));
    for (const char *at = value("words") + 1; *at != '"'; at++)
        path[length++] = *at == '\\' ? *++at : *at; // JSON doubles the backslashes of Windows
    path[length] = 0;
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(1);
    }
    while (fscanf(file, "%255s", line) == 1) {
        length = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (line[length] || length < shortest || length > LONGEST) continue;
        if (word_count == room) words = realloc(words, (room = 2 * room + 1024) * sizeof *words);
        strcpy(words[word_count++].letters, line);
    }
    fclose(file);
    fitting = malloc(room * sizeof *fitting);
}

// Take the word's letters from `tiles`, but for the one at `skipped`. False if one is missing.
static bool take(Tiles *tiles, const char *word, int skipped) {
    for (int n = 0; word[n]; n++)
        if (n != skipped && tiles->count[word[n] - 'A']-- == 0) return false;
    return true;
}

static void lay(const char *word, int square, int step) {
    for (; *word; word++, square += step) {
        if (!board[square]) laid[laid_count++] = square;
        board[square] = *word;
    }
}

// Whether a word fits from `start` on, touching the board only at the square `crossed`.
static bool fits(int length, int start, int step, int crossed) {
    int aside = step == 1 ? SIDE : 1;
    for (int at = start; at < start + length * step; at += step)
        if (at != crossed && (board[at] || board[at - aside] || board[at + aside])) return false;
    return !board[start - step] && !board[start + length * step];
}

// Lay the word through some tile of the board, if there is a place for it.
static void cross(const char *word, Tiles *tiles) {
    for (int n = 0; n < laid_count; n++) {
        const char *shared = strchr(word, board[laid[n]]);
        Tiles left = *tiles;
        if (!shared || !take(&left, word, shared - word)) continue;
        int step = board[laid[n] - 1] || board[laid[n] + 1] ? SIDE : 1;
        int start = laid[n] - (shared - word) * step;
        if (fits(strlen(word), start, step, laid[n])) {
            lay(word, start, step);
            *tiles = left;
            return;
        }
    }
}

static bool attempt(Tiles tiles, int size) {
    while (laid_count) board[laid[--laid_count]] = 0;
    const char *first = fitting[rand() % fitting_count].letters;
    take(&tiles, first, -1);
    lay(first, SIDE / 2 * SIDE + SIDE / 2, 1);
    for (int tries = 0; tries < fitting_count && laid_count < size; tries++)
        cross(fitting[rand() % fitting_count].letters, &tiles);
    return laid_count == size;
}

// A blank is always played as an E, and is written in lower case.
static void submit(int blanks) {
    printf("{\"type\":\"submit\",\"board\":[");
    for (int n = 0; n < laid_count; n++) {
        char letter = board[laid[n]] == 'E' && blanks-- > 0 ? 'e' : board[laid[n]];
        printf("%s[%d,%d,\"%c\"]", n ? "," : "", laid[n] / SIDE, laid[n] % SIDE, letter);
    }
    ask("]}");
}

// `message` is a draw when this is called, and the next draw when it returns.
static void play_round(void) {
    Tiles tiles = {{0}};
    int size = 0, blanks = 0;
    for (const char *tile = value("tiles") + 1; *tile != '"'; tile++, size++) {
        blanks += *tile == '?';
        if (*tile == '?') tiles.count['E' - 'A']++;
        if (*tile >= 'A' && *tile <= 'Z') tiles.count[*tile - 'A']++;
    }
    fitting_count = 0;
    for (int n = 0; n < word_count && size <= MOST_TILES; n++) {
        Tiles left = tiles;
        if (take(&left, words[n].letters, -1)) fitting[fitting_count++] = words[n];
    }
    for (int count = 1; fitting_count && count <= ATTEMPTS; count++) {
        if (attempt(tiles, size)) {
            submit(blanks);
            break;
        }
        if (count % 20 == 0) {
            ask("{\"type\":\"poll\"}");
            if (received("draw")) return;
        }
    }
    ask("{\"type\":\"wait\"}");
}

int main(void) {
    receive();
    read_words();
    ask("{\"type\":\"ready\",\"protocol\":1}");
    for (;;) play_round();
}
