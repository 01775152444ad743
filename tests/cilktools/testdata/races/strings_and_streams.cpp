// Strings and streams, whose code is in libstdc++.
#include <cilk/cilk.h>
#include <cilk/ostream_reducer.h>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

static std::string shared, source = "abc", copies[8];
static void append() { shared += "x"; } // race
static void greet(std::ostream &out, int i) { out << std::setw(2) << i << ' ' << source << std::endl; }

int main() {
  std::string text(8, 'a');
  cilk_for (int i = 0; i < 8; i++) {
    text[i] = text.at(i) + text.size();
    text.data(), text.begin(), text.end(), text.front(), text.back();
    std::ostringstream own;
    own << source.substr(1) << source.find('c') << source;
    copies[i] = source;
    copies[i] += own.str();
    greet(std::cout, i);
  }
  cilk::ostream_reducer<char> ordered(std::cout);
  cilk_for (int i = 0; i < 8; i++) ordered << i << "\n";

  std::ostringstream out;
  cilk_for (int i = 0; i < 8; i++) out << i; // race
  std::stringstream both;
  cilk_scope {
    cilk_spawn [&] { both << "x"; }(); // race
    copies[0] = both.str();            // race
  }
  std::istringstream in("a b c");
  cilk_for (int i = 0; i < 2; i++) in >> copies[i]; // race
  cilk_for (int i = 0; i < 8; i++) append();
}
