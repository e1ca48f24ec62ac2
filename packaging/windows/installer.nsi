; The per-user installer. bundling/windows.py defines VERSION, BUNDLE, ICON, REMOVALS and OUTPUT.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
; Small enough, and much quicker than LZMA to build and to install.
SetCompressor zlib

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh

!define APP_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\ClinDesk"
; The window has the same, in clindesk/ui/taskbar.py, and so shares a pinned shortcut's button.
!define APP_ID "ClinDesk.ClinDesk"
!define CLASSES "Software\Classes"

Name "ClinDesk"
BrandingText "ClinDesk ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\ClinDesk"
InstallDirRegKey HKCU "${APP_KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\ClinDesk.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Italian

LangString StillOpen ${LANG_ENGLISH} "ClinDesk is open. Save your work, close it, and try again."
LangString StillOpen ${LANG_ITALIAN} "ClinDesk è aperto. Salva il lavoro, chiudilo e riprova."
LangString Study ${LANG_ENGLISH} "ClinDesk study"
LangString Study ${LANG_ITALIAN} "Studio ClinDesk"
LangString Model ${LANG_ENGLISH} "ClinDesk model"
LangString Model ${LANG_ITALIAN} "Modello ClinDesk"

; A running program cannot be opened for writing.
!macro RequireClosed
    ${DoWhile} ${FileExists} "$INSTDIR\runtime\python.exe"
        ClearErrors
        FileOpen $0 "$INSTDIR\runtime\python.exe" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillOpen)" /SD IDCANCEL IDCANCEL`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro Identify shortcut
    !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IPersistFile} r0 ""
    ${If} $0 P<> 0
        ${IPersistFile::Load} $0 '("${shortcut}", 2).r3'  ; to read and write
        ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r1)'
        ${If} $1 P<> 0
            System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID})p.r2'
            System::Call '*(&w64 "${APP_ID}")p.r4'
            System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},, &i8 $4)p.r5'
            ${IPropertyStore::SetValue} $1 '($2, $5)'
            ${IPropertyStore::Commit} $1 ""
            ${IUnknown::Release} $1 ""
            System::Free $2
            System::Free $4
            System::Free $5
            ${If} $3 = 0
                ${IPersistFile::Save} $0 '("${shortcut}", 1)'
            ${EndIf}
        ${EndIf}
        ${IUnknown::Release} $0 ""
    ${EndIf}
!macroend

!macro Associate extension type description
    WriteRegStr HKCU "${CLASSES}\${extension}" "" "${type}"
    WriteRegStr HKCU "${CLASSES}\${type}" "" "${description}"
    WriteRegStr HKCU "${CLASSES}\${type}\DefaultIcon" "" "$INSTDIR\ClinDesk.exe,0"
    WriteRegStr HKCU "${CLASSES}\${type}\shell\open\command" "" '"$INSTDIR\ClinDesk.exe" "%1"'
!macroend

!macro Dissociate extension type
    DeleteRegKey HKCU "${CLASSES}\${extension}"
    DeleteRegKey HKCU "${CLASSES}\${type}"
!macroend

Section
    !insertmacro RequireClosed
    ; Only the earlier version knows which files were its own. "_?=" makes it finish before we go on.
    ${If} ${FileExists} "$INSTDIR\Uninstall ClinDesk.exe"
        ExecWait '"$INSTDIR\Uninstall ClinDesk.exe" /S _?=$INSTDIR'
    ${EndIf}

    ; The uninstaller comes first, so that an interrupted installation can be cleared away too.
    SetOutPath "$INSTDIR"
    WriteUninstaller "$INSTDIR\Uninstall ClinDesk.exe"
    File /r "${BUNDLE}\*"

    CreateShortcut /NoWorkingDir "$SMPROGRAMS\ClinDesk.lnk" "$INSTDIR\ClinDesk.exe"
    !insertmacro Identify "$SMPROGRAMS\ClinDesk.lnk"
    !insertmacro Associate .clindesk ClinDesk.Study "$(Study)"
    !insertmacro Associate .clindesk-model ClinDesk.Model "$(Model)"
    ${RefreshShellIcons}

    WriteRegStr HKCU "${APP_KEY}" DisplayName "ClinDesk"
    WriteRegStr HKCU "${APP_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APP_KEY}" DisplayIcon "$INSTDIR\ClinDesk.exe"
    WriteRegStr HKCU "${APP_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${APP_KEY}" UninstallString '"$INSTDIR\Uninstall ClinDesk.exe"'
    WriteRegStr HKCU "${APP_KEY}" QuietUninstallString '"$INSTDIR\Uninstall ClinDesk.exe" /S'
    WriteRegDWORD HKCU "${APP_KEY}" NoModify 1
    WriteRegDWORD HKCU "${APP_KEY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RequireClosed
    !include "${REMOVALS}"
    Delete "$INSTDIR\Uninstall ClinDesk.exe"
    RMDir "$INSTDIR"

    Delete "$SMPROGRAMS\ClinDesk.lnk"
    !insertmacro Dissociate .clindesk ClinDesk.Study
    !insertmacro Dissociate .clindesk-model ClinDesk.Model
    ${RefreshShellIcons}
    DeleteRegKey HKCU "${APP_KEY}"
SectionEnd
