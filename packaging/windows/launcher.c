/* Starts "runtime\python.exe -m clindesk" on the launcher's own arguments, and waits for it.
   With WINDOWED this is ClinDesk.exe; without, bin\clindesk.exe. */

#include <windows.h>
#include <shlwapi.h>
#include <stdio.h>
#include <wchar.h>

#ifdef WINDOWED
#define FOLDERS_UP 1
/* A hidden console, which the workers share, keeps each from opening one of its own. */
#define CONSOLE_FLAGS CREATE_NO_WINDOW
#else
#define FOLDERS_UP 2
#define CONSOLE_FLAGS 0
#endif

#define LONGEST 32768

/* Settings meant for another Python or Qt must reach neither the program nor its workers. */
static void isolate_environment(void)
{
    wchar_t *block = GetEnvironmentStringsW();
    for (wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) {
        if (_wcsnicmp(entry, L"PYTHON", 6) == 0) {
            wchar_t *equals = wcschr(entry, L'=');
            *equals = L'\0';
            SetEnvironmentVariableW(entry, NULL);
            *equals = L'=';
        }
    }
    FreeEnvironmentStringsW(block);
    SetEnvironmentVariableW(L"QT_PLUGIN_PATH", NULL);
    SetEnvironmentVariableW(L"QT_QPA_PLATFORM_PLUGIN_PATH", NULL);
    SetEnvironmentVariableW(L"PYTHONUTF8", L"1");
}

/* numba would first try the program's folder with Python's tempfile, which on Windows goes on
   trying names for hours when writing is forbidden. */
static void choose_numba_cache(void)
{
    static wchar_t folder[LONGEST];
    ExpandEnvironmentStringsW(L"%LOCALAPPDATA%\\ClinDesk\\compiled", folder, LONGEST);
    SetEnvironmentVariableW(L"NUMBA_CACHE_DIR", folder);
}

/* Ending the launcher ends Python too, but not a PDF viewer that the program opened. */
static void tie_to_launcher(HANDLE process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
}

/* Ctrl+C reaches Python as well, which decides what to do. */
static BOOL WINAPI ignore_interrupt(DWORD event)
{
    return event == CTRL_C_EVENT;
}

static void report_failure(void)
{
    const wchar_t *message = PRIMARYLANGID(GetUserDefaultUILanguage()) == LANG_ITALIAN
        ? L"ClinDesk non riesce ad avviare runtime\\python.exe. Estrai l'intero file zip oppure "
          L"reinstalla il programma. Se non basta, chiedi all'assistenza informatica di "
          L"autorizzare quel file."
        : L"ClinDesk cannot start runtime\\python.exe. Extract the whole zip file, or install "
          L"the program again. If that does not help, ask your IT service to allow that file.";
#ifdef WINDOWED
    MessageBoxW(NULL, message, L"ClinDesk", MB_ICONERROR);
#else
    fprintf(stderr, "%ls\n", message);
#endif
}

int wmain(void)
{
    static wchar_t folder[LONGEST], command[2 * LONGEST];
    GetModuleFileNameW(NULL, folder, LONGEST);
    for (int up = 0; up < FOLDERS_UP; up++)
        *wcsrchr(folder, L'\\') = L'\0';
    swprintf(command, ARRAYSIZE(command), L"\"%ls\\runtime\\python.exe\" -m clindesk %ls",
             folder, PathGetArgsW(GetCommandLineW()));

    isolate_environment();
    choose_numba_cache();
    SetConsoleCtrlHandler(ignore_interrupt, TRUE);
    STARTUPINFOW startup = {.cb = sizeof startup};
#ifndef WINDOWED
    GetStartupInfoW(&startup);
#endif
    PROCESS_INFORMATION python;
    if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, CONSOLE_FLAGS, NULL, NULL, &startup,
                        &python)) {
        report_failure();
        return 1;
    }
    tie_to_launcher(python.hProcess);

    DWORD status = 1;
    WaitForSingleObject(python.hProcess, INFINITE);
    GetExitCodeProcess(python.hProcess, &status);
    return (int)status;
}
