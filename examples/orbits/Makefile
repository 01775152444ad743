CFLAGS = -O3 -march=native
LDLIBS = -lm

orbits: orbits.o field.o

orbits.o field.o: field.h

clean:
	$(RM) orbits *.o
