CPPFLAGS += -MMD -MP

prog: main.o libsquares.so libtally.a
	$(CXX) $(LDFLAGS) main.o -L. -lsquares -ltally -Wl,-rpath,$(CURDIR) -o $@

squares.o: override CFLAGS += -fPIC
libsquares.so: squares.o
	$(CC) $(LDFLAGS) -shared $^ -o $@

libtally.a: tally.o
	$(AR) rcs $@ $^

-include *.d
