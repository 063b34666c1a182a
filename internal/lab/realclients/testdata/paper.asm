; Makes LPT2 a port whose status is COM1's scratch register, and sets that to STATUS.
; QEMU's own parallel port never runs out of paper.

        cpu 8086
        org 100h

SCRATCH equ 3FFh

        mov ax, 40h
        mov es, ax
        mov word [es:0Ah], SCRATCH - 1
        mov dx, SCRATCH
        mov al, STATUS
        out dx, al
        ret
