# Builds the DOS programs with bcc, bin86 and nasm. Nothing of bcc's C library is linked.

OUT ?= ../internal/dosfiles/programs
WORK ?= ../bin/dos

PROGRAMS = CAPTURE DBIPX ENDCAP LOGIN LOGOUT MAP NPRINT QLIST SETPASS SLIST SPRINTER WHOAMI
TESTS = SCRIPT VECTORS
LIBRARY = $(patsubst %.c,$(WORK)/%.o,$(sort $(wildcard lib/*.c)))

.PHONY: programs tests
.SECONDARY:
.DELETE_ON_ERROR:

programs: $(PROGRAMS:%=$(OUT)/%.COM)
tests: $(TESTS:%=$(WORK)/%.COM) $(WORK)/SEARCHED.COM

$(WORK)/%.o: %.c $(wildcard lib/*.h)
	@mkdir -p $(@D)
	bcc -ansi -Md -O -I -Ilib -c -o $@ $<

$(WORK)/%.o: %.asm
	@mkdir -p $(@D)
	nasm -f as86 -o $@ $<

$(WORK)/lib.a: $(LIBRARY)
	rm -f $@
	ar86 r $@ $^

$(OUT)/DBIPX.COM: cmd/dbipx.asm
	nasm -f bin -o $@ $<

$(WORK)/SEARCHED.COM: test/searched.asm
	@mkdir -p $(@D)
	nasm -f bin -o $@ $<

# One segment for code, data and stack, loaded at 100h.
link = ld86 -0 -d -T100 -o $@ $^ && chmod 644 $@
lower = $(shell echo $(1) | tr A-Z a-z)

$(OUT)/SPRINTER.COM: $(WORK)/lib/start.o $(WORK)/cmd/sprinter_resident.o $(WORK)/cmd/sprinter.o $(WORK)/lib.a
	$(link)

.SECONDEXPANSION:
$(OUT)/%.COM: $(WORK)/lib/start.o $(WORK)/cmd/$$(call lower,$$*).o $(WORK)/lib.a
	$(link)

$(TESTS:%=$(WORK)/%.COM): $(WORK)/%.COM: $(WORK)/lib/start.o $(WORK)/test/$$(call lower,$$*).o $(WORK)/lib.a
	$(link)
