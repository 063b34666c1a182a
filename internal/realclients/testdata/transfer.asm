; Reads, and then writes, 20,000 bytes of G:\LOCKED.DBF in one call each, which
; is a burst under VLM. It prints DONE or FAILED for each.
        org 100h
SIZE    equ 20000

        mov ax, 2524h           ; answer critical errors with Fail
        mov dx, fail
        int 21h
        mov ax, 3D42h
        mov dx, file
        int 21h
        mov bx, ax
        mov ah, 3Fh
        call transfer
        mov ah, 40h
        call transfer
        mov ax, 4C00h
        int 21h

transfer:
        push ax
        mov ax, 4200h
        xor cx, cx
        xor dx, dx
        int 21h
        pop ax
        mov cx, SIZE
        mov dx, buffer
        int 21h
        mov dx, failed
        jc .say
        mov dx, short_
        cmp ax, SIZE
        jne .say
        mov dx, done
.say:   mov ah, 9
        int 21h
        ret

fail:   mov al, 3
        iret

file    db 'G:\LOCKED.DBF', 0
done    db 'DONE $'
failed  db 'FAILED $'
short_  db 'SHORT $'
buffer:
