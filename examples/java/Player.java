// Lays long words across each other, in random order, until one attempt uses the whole rack.
// Run it with: scrabble-ref play examples/java greedy
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;

public class Player {
    static final int ATTEMPTS = 300;
    static final int WIDTH = 4096; // a square is row * WIDTH + column
    static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
    static final PrintStream OUTPUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    static final Random RANDOM = new Random();

    public static void main(String[] arguments) throws IOException {
        String hello = receive();
        RANDOM.setSeed(Long.parseUnsignedLong(field(hello, "seed").substring(16), 16));
        int shortest = Integer.parseInt(field(hello, "min_word_length"));
        List<String> dictionary = Files.readAllLines(Path.of(field(hello, "words")));
        dictionary.removeIf(word -> word.length() < shortest || word.length() > shortest + 4);
        dictionary.sort(Comparator.comparing(String::length).reversed());
        String draw = ask("{\"type\":\"ready\",\"protocol\":1}");
        while (true) draw = playRound(dictionary, field(draw, "tiles"));
    }

    /** Returns the next draw. */
    static String playRound(List<String> dictionary, String rack) throws IOException {
        String tiles = rack.replace('?', 'E');
        List<String> words = dictionary.stream().filter(w -> without(tiles, w) != null).toList();
        for (int count = 1; !words.isEmpty() && count <= ATTEMPTS; count++) {
            Map<Integer, Character> board = attempt(words, tiles);
            if (board != null) {
                String verdict = ask("{\"type\":\"submit\",\"board\":" + cellsOf(board, rack) + "}");
                if (field(verdict, "legal").equals("false")) System.err.println(verdict);
                break;
            }
            if (count % 20 == 0) {
                String news = ask("{\"type\":\"poll\"}");
                if (field(news, "type").equals("draw")) return news;
            }
        }
        return ask("{\"type\":\"wait\"}");
    }

    static Map<Integer, Character> attempt(List<String> words, String tiles) {
        String first = words.get(RANDOM.nextInt(words.size()));
        Map<Integer, Character> board = new LinkedHashMap<>();
        for (char letter : first.toCharArray()) board.put(WIDTH * (WIDTH + 1) / 2 + board.size(), letter);
        tiles = without(tiles, first);
        for (String word : words) {
            if (tiles.isEmpty()) break;
            if (word.length() <= tiles.length() + 1 && RANDOM.nextDouble() < 0.7) {
                tiles = cross(board, word, tiles);
            }
        }
        return tiles.isEmpty() ? board : null;
    }

    /** Lays the word through one tile, if it then touches no other. Returns the tiles left. */
    static String cross(Map<Integer, Character> board, String word, String tiles) {
        for (int square : board.keySet()) {
            int index = word.indexOf(board.get(square));
            String left = index < 0 ? null : without(tiles + board.get(square), word);
            if (left == null) continue;
            for (int step : new int[] {1, WIDTH}) {
                int start = square - index * step;
                boolean fits = !board.containsKey(square - step) && !board.containsKey(square + step);
                for (int n = 0; fits && n < word.length(); n++) {
                    fits = n == index || isClear(board, start + n * step, square);
                }
                if (fits) {
                    for (int n = 0; n < word.length(); n++) board.put(start + n * step, word.charAt(n));
                    return left;
                }
            }
        }
        return tiles;
    }

    static boolean isClear(Map<Integer, Character> board, int at, int crossing) {
        for (int near : new int[] {at, at - 1, at + 1, at - WIDTH, at + WIDTH}) {
            if (near != crossing && board.containsKey(near)) return false;
        }
        return true;
    }

    /** The tiles that are left after taking out the letters, or null if one is missing. */
    static String without(String tiles, String letters) {
        StringBuilder left = new StringBuilder(tiles);
        for (int n = 0; n < letters.length(); n++) {
            int at = left.indexOf(letters.substring(n, n + 1));
            if (at < 0) return null;
            left.deleteCharAt(at);
        }
        return left.toString();
    }

    /** A blank is always played as an E, and is written in lower case. */
    static String cellsOf(Map<Integer, Character> board, String rack) {
        long blanks = rack.chars().filter(tile -> tile == '?').count();
        StringJoiner cells = new StringJoiner(",", "[", "]");
        for (int at : board.keySet()) {
            char letter = board.get(at) == 'E' && blanks-- > 0 ? 'e' : board.get(at);
            cells.add("[" + at / WIDTH + "," + at % WIDTH + ",\"" + letter + "\"]");
        }
        return cells.toString();
    }

    static String ask(String request) throws IOException {
        OUTPUT.println(request);
        return receive();
    }

    static String receive() throws IOException {
        String message = INPUT.readLine();
        if (message == null || field(message, "type").equals("over")) System.exit(0);
        return message;
    }

    /** Java has no JSON reader. This finds a string, number or boolean, which is all we need. */
    static String field(String message, String key) {
        Matcher found = Pattern.compile('"' + key + "\":\\s*(?:\"(.*?)\"|([^,}]+))").matcher(message);
        if (!found.find()) throw new IllegalArgumentException("No " + key + " in " + message);
        if (found.group(1) == null) return found.group(2).strip();
        return Pattern.compile("\\\\(?:u(....)|(.))").matcher(found.group(1)).replaceAll(escape ->
            Matcher.quoteReplacement(escape.group(1) == null
                ? escape.group(2)
                : Character.toString(Integer.parseInt(escape.group(1), 16))));
    }
}
