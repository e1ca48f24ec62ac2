/* Functions of Windows 10 that Wine 8 lacks. They go into the test prefix, never into a bundle. */

#define EXPORT __declspec(dllexport)

unsigned char SystemFunction036(void *buffer, unsigned long size);

/* bcryptprimitives.dll, for libraries written in Rust. */
EXPORT int ProcessPrng(void *buffer, unsigned long long size)
{
    return SystemFunction036(buffer, size);
}

/* mscms.dll: Qt is told that the screen has no colour profile. */
EXPORT void *OpenColorProfileW(void) { return 0; }
EXPORT void *WcsCreateIccProfile(void) { return 0; }
EXPORT int GetColorProfileFromHandle(void) { return 0; }
EXPORT int CloseColorProfile(void) { return 0; }
