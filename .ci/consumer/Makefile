STRICT = -Wall -Wextra -Wpedantic -Werror
CCI := $(shell pkg-config --cflags --libs cci)

all: as-c as-c++

as-c: exchange.c
	$(CC) -std=c99 $(STRICT) -o $@ $< $(CCI)

as-c++: exchange.c
	$(CXX) -std=c++11 $(STRICT) -o $@ -x c++ $< $(CCI)
