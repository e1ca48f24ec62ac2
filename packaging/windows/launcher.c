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
/* The program has told the user itself: see clindesk/ui/starting.py. */
#define COULD_NOT_START 70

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

static void log_failure(const char *what, DWORD code)
{
    static wchar_t path[LONGEST];
    if (!GetEnvironmentVariableW(L"CLINDESK_HOME", path, LONGEST / 2))
        ExpandEnvironmentStringsW(L"%LOCALAPPDATA%\\ClinDesk", path, LONGEST / 2);
    CreateDirectoryW(path, NULL);
    FILE *log = _wfopen(wcscat(path, L"\\errors.log"), L"a");
    if (!log)
        return;
    SYSTEMTIME now;
    GetLocalTime(&now);
    fprintf(log, "%d-%02d-%02d %02d:%02d ClinDesk launcher: %s 0x%lX\n", now.wYear, now.wMonth,
            now.wDay, now.wHour, now.wMinute, what, code);
    fclose(log);
}

static void tell(const wchar_t *english, const wchar_t *italian)
{
    const wchar_t *message =
        PRIMARYLANGID(GetUserDefaultUILanguage()) == LANG_ITALIAN ? italian : english;
#ifdef WINDOWED
    MessageBoxW(NULL, message, L"ClinDesk", MB_ICONERROR);
#else
    fprintf(stderr, "%ls\n", message);
#endif
}

static void report_failure(void)
{
    log_failure("could not start Python, error", GetLastError());
    tell(L"ClinDesk cannot start runtime\\python.exe. Extract the whole zip file, or install "
         L"the program again. If that does not help, ask your IT service to allow that file.",
         L"ClinDesk non riesce ad avviare runtime\\python.exe. Estragga l'intero file zip oppure "
         L"reinstalli il programma. Se non basta, chieda all'assistenza informatica di "
         L"autorizzare quel file.");
}

#ifdef WINDOWED
/* With its console hidden, a Python that is damaged or crashes would end without a word. */
static void report_end(DWORD status)
{
    if (status == 0 || status == COULD_NOT_START || status == CONTROL_C_EXIT)
        return;
    log_failure("Python ended with status", status);
    tell(L"ClinDesk stopped unexpectedly. Start it again. If this keeps happening, install it "
         L"again, or send %LOCALAPPDATA%\\ClinDesk\\errors.log to your IT service.",
         L"ClinDesk si \u00e8 chiuso in modo imprevisto. Lo riavvii. Se succede ancora, "
         L"lo reinstalli oppure invii %LOCALAPPDATA%\\ClinDesk\\errors.log all'assistenza "
         L"informatica.");
}
#endif

int wmain(void)
{
    static wchar_t folder[LONGEST], command[2 * LONGEST];
    GetModuleFileNameW(NULL, folder, LONGEST);
    for (int up = 0; up < FOLDERS_UP; up++)
        *wcsrchr(folder, L'\\') = L'\0';
    swprintf(command, ARRAYSIZE(command), L"\"%ls\\runtime\\python.exe\" -m clindesk %ls",
             folder, PathGetArgsW(GetCommandLineW()));

    isolate_environment();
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
#ifdef WINDOWED
    report_end(status);
#endif
    return (int)status;
}
